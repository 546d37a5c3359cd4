import json


def test_search_from_the_command_line(project):
    session = project.capture(
        [
            {"role": "user", "text": "Why did rm -rf fail?", "id": "asked"},
            {"role": "assistant", "text": "The mount is \x1b[2J read-only.", "id": "answered"},
        ]
    )

    (hit,) = project.json("search", "rm", "-rf")
    lines = project.run("search", "-", stdin="\ufeffmount\r\n\r\nfail\r\n").stdout.splitlines()
    shown = project.run("search", "mount", "--role", "Assistant").stdout
    refused = project.run("search", "mount", "--since", "soon", check=False)

    assert (hit["session"], hit["message"], hit["role"]) == (session, "asked", "user")
    assert [[hit["message"] for hit in json.loads(line)] for line in lines] == [
        ["answered"],
        [],
        ["asked"],
    ]
    assert "\ufffd[2J read-only" in shown
    assert refused.returncode == 1
    assert "'soon' is not a date" in refused.stderr
