import subprocess
import sys

import pytest

from socialbench.registry import extras


def test_a_method_without_its_extra_gives_the_install_command(bench, monkeypatch):
    monkeypatch.setattr(extras, "requirements", lambda extra: {"no-such-library"})
    failed = bench("run", "gender", "momprofiling")
    assert failed.code == 2
    assert 'pip install ".[neural]"' in failed.err
    assert 'pip install ".[neural]"' in bench("show", "momprofiling").out


@pytest.mark.slow
def test_the_methods_of_the_core_import_no_library_that_lacks_wheels():
    script = (
        "import sys\nfrom socialbench import registry\nsys.modules.update(gensim=None, lda=None)\n"
        "import socialbench.methods.parts.word_file\n"
        "[registry.load_method(entry) for entry in registry.methods() if not entry.extra]"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
