"""Live keys are told from the samples that documentation prints."""

import random
import string

import pytest

from obsidian_bridge.text.credentials import is_credential_file, live_credentials

LETTERS = string.ascii_letters + string.digits
FORMS = [
    ("ghp_", 36, LETTERS, ""),
    ("github_pat_", 82, LETTERS, ""),
    ("sk-", 32, "0123456789abcdef", ""),
    ("sk-ant-api03-", 95, LETTERS + "-_", ""),
    ("sk_live_", 24, LETTERS, ""),
    ("AKIA", 16, string.ascii_uppercase + "234567", ""),
    ("AIza", 35, LETTERS + "-_", ""),
    ("xoxb-4821937465-", 24, LETTERS, ""),
    ("aws_secret_access_key = ", 40, LETTERS + "+/", ""),
    ("postgres://app:", 24, LETTERS, "@db.internal/app"),
    ("-----BEGIN OPENSSH PRIVATE KEY-----\n", 70, LETTERS, "\n-----END OPENSSH PRIVATE KEY-----"),
]


@pytest.mark.parametrize(("before", "length", "letters", "after"), FORMS)
def test_random_keys_are_found(before, length, letters, after):
    chance = random.Random(0)
    for _ in range(200):
        key = before + "".join(chance.choices(letters, k=length)) + after
        assert live_credentials(f"密钥是{key}。\r\n".encode()), key


@pytest.mark.parametrize(
    "sample",
    [
        "AKIA" + "IOSFODNN7EXAMPLE",
        "aws_secret_access_key = wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY",
        "ghp_" + "x" * 36,
        "sk-" + "1234567890abcdef" * 3,
        "sk-proj-your-openai-api-key-goes-right-here",
        "sk-learn-pipelines-for-text-classification-2024",
        "https://hooks.slack.com/services/T00000000/B00000000/" + "X" * 24,
        "-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC...\n-----END PRIVATE KEY-----",
        "The Wi-Fi password is sunflower42.",
    ],
)
def test_samples_pass(sample):
    assert not live_credentials(sample.encode())


def test_credential_files():
    assert all(is_credential_file(path, b"x") for path in ("a/.env.local", "id_ed25519", "tls.key", "me.p12"))
    for path in (".env.example", "id_rsa.pub", "cert.pem", "Environment.md", "secrets.md"):
        assert not is_credential_file(path, b"x")
