"""What `gwctl doctor` finds."""
import json


def findings(gateway, *severities):
    """By id. The exit status must say whether there is an error."""
    done = gateway.gwctl("doctor --json", status=None)
    found = json.loads(done.stdout)["findings"]
    assert done.returncode == any(finding["severity"] == "error" for finding in found), done
    assert all(finding["message"] and finding["fix"] for finding in found)
    return {finding["id"]: finding for finding in reversed(found)
            if finding["severity"] in (severities or ("error", "warning"))}


def cure(gateway, id, severity, **words):
    """The finding must be there, and its fix, with `words` filled in, must end it."""
    finding = findings(gateway, severity)[id]
    fix = finding["fix"]
    for placeholder, word in words.items():
        fix = fix.replace(placeholder, word)
    gateway.run(["sh", "-ec", fix])
    assert id not in findings(gateway, severity), fix
    return finding["message"]
