import pytest

from obsidian_bridge.text.redact import find_secrets, redact

# Joined here, so that no scanner takes this file for a leak.
OPENAI = "sk-" + "proj-Ab3dEf6hIj9kLm2nOp5qRs8t"
GITHUB = "ghp" + "_a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
AWS = "AKIA" + "Q3EGRZ7XW2PLM5TB"
JWT = "eyJhbGciOiJIUzI1NiJ9" + ".eyJzdWIiOiIxMjM0In0.c2lnbmF0dXJl"
PEM = "-----BEGIN RSA " + "PRIVATE KEY-----\nMIIEowIBAAKCAQEAxq3Zk9\nb3BlbnNzaC1rZXktdjEAAAAA\n"

CREDENTIALS = [
    ("use {} for now", OPENAI),
    ("密钥是{}，别外传", OPENAI),
    ("token={}", GITHUB),
    ("账号{}已停用", AWS),
    ("Cookie: session={};", JWT),
    ("Authorization: Bearer {}", "9f8e7d6c5b4a39281706"),
    ("postgres://app:{}@db.internal/orders", "s3cr@t!"),
    ("password: {}", "hunter2"),
    ("password: {}", "swordfish"),
    ("DB_PASSWORD={} make run", "swordfish"),
    ('{{"password": "{}"}}', "correct horse battery"),
    ("**Password:** {}", "Tr0ub4dor&3"),
    ("My password is {}.", "Tr0ub4dor&3"),
    ("The password for the staging box is {}, keep it safe", "hunter2"),
    ("数据库密码是{}，请保密", "Abc@12345"),
    ("密码：{}", "884213"),
    ("aws_secret_access_key = {}", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYz8Qw3LkEY1"),
    ("My API key is {}", "4f9a1c0b7e2d4a68"),
    ("https://example.com/v1?key={}&q=1", "4f9a1c0b7e2d4a68bb"),
    ("the wifi password is {}.", "sunflower"),
    ("密码是 {}，别告诉别人", "sunflower"),
    ("密码{}", "123456"),
    ("user admin, pass: {}", "Hx82!kkq"),
    ("use password {} to log in", "Summer2026!x"),
    ("| password | {} |", "Hx82!kkq"),
    ("<password>{}</password>", "Hx82kkq"),
    (r"{{\"password\": \"{}\"}}", "Hx82kkq"),
    ("mysql -u root -p{} orders", "S3cretPw1"),
    ("curl -s -u admin:{} https://example.com", "S3cretPw1"),
    ("My PIN is {}.", "4821"),
    ("the key is {}", "9f8e7d6c5b4a39281706aabb"),
]
IDENTIFIERS = [
    ("手机：{}", "１３８１２３４５６７８"),
    ("分机 8021/{}", "13912345678"),
    ("my number is {}", "415 555 2671"),
    ("身份证号{}", "110105491231002"),
    ("write to {}", "josé@example.com"),
    ("write to {}.", "mei.lin+wiki@example.co.uk"),
    ("邮箱{}谢谢", "zhang_san@example.cn"),
    ("手机{}找我", "13812345678"),
    ("打{}", "+86 138 1234 5678"),
    ("座机{}。", "010-62345678"),
    ("ring {} today", "(415) 555-2671"),
    ("ring {}.", "415-555-2671"),
    ("ring {}", "+44 20 7946 0958"),
    ("ring {}", "+1 (415) 555-2671"),
    ("phone: {}", "4155552671"),
    ("card {} exp 12/29", "4111 1111 1111 1111"),
    ("卡号{}已绑定", "5500005555555559"),
    ("amex {}", "3782-822463-10005"),
    ("身份证{}已核验", "11010519491231002X"),
]
HARMLESS = [
    "The password is incorrect. The password is case-sensitive. Enter the password to continue.",
    "Read about password isolation. 密码是 bcrypt 加密的。 pwd: /home/mei/project; pass: 12, fail: 0",
    'primary_key: order_id_2024, {"totalBytes": 17179869184}, message 412345678901234561',
    'See [Token theft](/security/t-003) and `gateway.auth.password`; set password: "replace-me".',
    "Released 2026-04-01 at 12:30:45, or 20260401123045, as v3.14.2 on 10.200.113.4:8080.",
    "commit 9fceb02d0ae598e95dc970b74767f19372d61af8, id 123e4567-e89b-12d3-a456-426614174000",
    "At 1766689918000 it had 1,234,567,890 rows, 15000000000 bytes and pi was 3.14159265358979.",
    "Order 4111111111111112 grew +12.5% to 13812345678 bytes; 2026-12-25T17:03:05+08:00.",
    "The password is stored in Vault. Password: must be twelve characters. The token is short-lived.",
    "password = os.environ['DB_PASSWORD']; api_key=${API_KEY}; token: <your-token>; max_tokens: 4096",
    "Clone git@example.com:team/repo.git, install react@18.2.0, and use logo@2x.png.",
    "sk-learn-style-estimators and task-1234567890abcdefgh use bearer authentication.",
    "令牌桶算法每秒 200 个请求，密码策略是每 90 天更换，密钥是 AES-256 加密的。",
    "The token expires 2026-04-01; rotate the secret 2026-05-01T10:00; the API key v3.14.2-beta is old.",
]


@pytest.mark.parametrize(("sentence", "value"), CREDENTIALS + IDENTIFIERS)
def test_takes_out_the_value_and_nothing_else(sentence, value):
    before, after = sentence.format("\0").split("\0")
    redacted = redact(sentence.format(value))
    middle = redacted.removeprefix(before).removesuffix(after)
    assert middle.startswith("[REDACTED ") and middle.endswith("]") and middle.count("[") == 1, redacted
    assert redact(redacted) == redacted


@pytest.mark.parametrize("text", HARMLESS)
def test_leaves_ordinary_text(text):
    assert redact(text) == text


@pytest.mark.parametrize("ending", ["-----END RSA " + "PRIVATE KEY-----\n", ""])
def test_a_private_key_goes_whole_and_lines_keep_their_numbers(ending):
    text = f"Here:\n{PEM}{ending}Thanks"
    assert redact(text).split() == ["Here:", "[REDACTED", "private", "key]", "Thanks"]
    assert redact(text).count("\n") == text.count("\n")


def test_only_credentials_are_secrets():
    text = f"Mail mei@example.com the key {OPENAI}"
    assert [(kind, text[start:end]) for kind, start, end in find_secrets(text)] == [("key", OPENAI)]
