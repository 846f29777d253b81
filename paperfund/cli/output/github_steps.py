"""Says what is left to do before GitHub runs a fund."""

import shlex

from paperfund.cli.output.terminal import say
from paperfund.ops.league.records import has_record
from paperfund.ops.workflow import WORKFLOW_FILE, calls_this_machine, data_keys, funds_of, model_keys
from paperfund.settings.loader import Settings
from paperfund.settings.release import Pin


def describe_github_steps(settings: Settings, pin: Pin) -> None:
    folder, file = settings.folder, settings.file
    say(f"Wrote {folder / WORKFLOW_FILE}.", "bold")
    if pin.address:
        say(f"It installs paperfund from {pin.address} at {pin.commit}. That commit must be public there.")
    if calls_this_machine(funds_of(settings)):
        say("GitHub cannot reach a model on your machine. Choose a hosted one, or use `paperfund schedule`.", "yellow")
    if file.data.source == "files":
        say("The workflow reads only price files that are in the repository: keep them current there.", "yellow")
    if isinstance(members := file.fund.universe, str):
        say(f"The workflow reads {members} from the repository: commit and push each change to it.", "yellow")
    say("\nNext", "bold")
    for number, step in enumerate(_steps(settings, pin), start=1):
        say(f"  {number}. {step}")
    say("\nOptional secrets: SEC_CONTACT for filings, APPRISE_POSTS for posts, APPRISE_ALERTS for failures.")
    if file.publish.url and file.publish.repository:
        say(f"Its site will be at {file.publish.url}.")
    else:
        say("Once the repository exists, set url and repository under [publish] in fund.toml, for posts and links.")
    say(
        "In a public repository the data branch is public too. It is the raw record: "
        "prices, headlines, prompts, notes and replies, with the words of blocked claims. It holds no key.",
        "yellow",
    )


def _steps(settings: Settings, pin: Pin) -> list[str]:
    folder, steps = settings.folder, []
    if folder.resolve() != folder.cwd():
        steps.append(f"cd {shlex.quote(str(folder))}")
    if not pin.address:
        steps.append(
            "paperfund init --github --from-git URL   # paperfund's own git address is not known here, "
            "so the workflow holds a placeholder and refuses to run"
        )
    steps.append('git init && git add . && git commit -m "Add the fund"')
    steps.append("gh repo create --public --source . --push   # or git push, if the repository exists")
    steps += [f"gh secret set {name}" for name in (*model_keys(funds_of(settings)), *data_keys(settings.file))]
    steps.append("gh api --method POST 'repos/{owner}/{repo}/pages' -f build_type=workflow")
    if has_record(folder):
        steps.append("paperfund push   # hands over the record so far; stop running it here")
    return [*steps, f"gh workflow run {WORKFLOW_FILE.name} -f action=start"]
