"""
What firewalld or plain nftables does owes nothing to gwnat. So it is kept in the cache, until the
question, the tests' library or the kernel changes.
"""
import contextlib
import hashlib
import json
import os
from pathlib import Path

LIBRARY = Path(__file__).parent
CACHE = Path(os.environ.get("GWNAT_CACHE") or
             Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "gwnat"))


def record_of(question, *files):
    digest = hashlib.sha256(repr(question).encode())
    for file in *sorted(LIBRARY.glob("*.py")), *files:
        digest.update(file.read_bytes())
    return CACHE / "passed" / digest.hexdigest()


def keep(record, answer):
    record.parent.mkdir(parents=True, exist_ok=True)
    draft = record.with_suffix(f".{os.getpid()}")
    draft.write_text(json.dumps(answer))
    draft.rename(record)


@contextlib.contextmanager
def firewalld_s_answer(ask, *question):
    """Gives ask(*question). It is kept only if the test passes, so a stray one cannot stick."""
    version = Path(os.environ.get("FIREWALLD_ROOT", "/"),
                   "usr/lib/python3/dist-packages/firewall/config/__init__.py")
    record = record_of((os.uname().release, question), version, Path(ask.__code__.co_filename))
    answer = json.loads(record.read_text()) if record.exists() else ask(*question)
    yield answer
    keep(record, answer)
