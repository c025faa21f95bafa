"""Stands in for the official Obsidian CLI and, under the names `open` and `xdg-open`, for the desktop.

It reads its state from `state.json` in FAKE_OBSIDIAN, and appends each call to `calls.jsonl` there.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

folder = Path(os.environ["FAKE_OBSIDIAN"])
state = json.loads((folder / "state.json").read_bytes())
program, arguments = Path(sys.argv[0]).stem.lower(), sys.argv[1:]
with (folder / "calls.jsonl").open("a") as log:
    print(json.dumps([program, *arguments]), file=log)
calls = len((folder / "calls.jsonl").read_text(encoding="utf-8").splitlines())


def answer(text):
    """The real one exits with 0 whatever it has to say."""
    if state.get("old_installer"):
        text = f"Your Obsidian installer is out of date.\n{text}"
    sys.stdout.buffer.write(f"{text}\n".replace("\n", state.get("newline", "\n")).encode())
    sys.exit(0)


if program in ("open", "xdg-open"):
    sys.exit(0 if state.get("handles_uris", True) else 3)
sys.stdin.read()  # waits for ever unless the caller closed it
if state.get("hangs") or not arguments or sum(map(len, arguments)) >= 20_000:
    time.sleep(30)
if state.get("aborts"):
    os._exit(134)
if state.get("unreachable"):
    sys.exit("The CLI is unable to find Obsidian. Please make sure Obsidian is running and try again.")
if state.get("switched_off"):
    answer("Command line interface is not enabled. Please turn it on in Settings > General > Advanced.")
if state.get("launches_app") and calls == 1:
    app = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(30)"])
    (folder / "app.pid").write_text(str(app.pid), encoding="utf-8")

vault = state.get("active")
if arguments[0].startswith("vault="):
    vault = state["vaults"].get(arguments.pop(0)[6:], vault if state.get("falls_through") else None)
if vault is None:
    answer("Vault not found.")
command, *rest = [argument for argument in arguments if not argument.startswith("--")]
options = dict(argument.partition("=")[::2] for argument in rest)
if calls <= state.get("starting_for", 0):
    answer(f'Error: Command "{command}" not found.')
if command == "vault":
    answer(vault)
if command in ("open", "read"):
    file = Path(vault, options["path"])
    if not file.exists():
        answer(f'Error: File "{options["path"]}" not found.')
    answer(file.read_text("utf-8") if command == "read" else f"Opened: {options['path']}")
answers = {
    "search": "entities/温度.md",
    "command": f"Executed: {options.get('id')}",
    "daily": "Opened: 2026-04-01.md",
    "tasks": "- [ ] Fire the kiln",
    "delete": "Moved to trash.",
    "backlinks": '[{"file": "a.md", "count": "4"}]',
    "unresolved": "No unresolved links found.",
}
answer(answers.get(command, f'Error: Command "{command}" not found.'))
