import pytest

from sfa_tk.command.main import main


@pytest.fixture
def sfa_tk(tmp_path, monkeypatch, capsys):
    """Run a command line in an empty folder. Return what it printed, or else its error."""
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        capsys.readouterr()
        assert main(line.split()) == status, capsys.readouterr().err
        printed = capsys.readouterr()
        if status:
            assert printed.err.startswith("sfa-tk: error: ")
            assert printed.err.count("\n") == 1
        return printed.err if status else printed.out

    return run
