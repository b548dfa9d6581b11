"""Choosing the libraries of a Lambda package, with the real pip."""

from importlib import metadata

import pytest

from tablestock.deploy.libraries import Installer

pytestmark = pytest.mark.package


def test_versions_are_the_installed_ones_and_markers_are_judged_by_the_target(tmp_path):
    listed = tmp_path / "requirements.txt"
    listed.write_text(
        "python-dateutil  # a comment\n"
        'idna; python_version == "3.14"\n'
        'sqlparse; python_version < "3.14"\n'
        "jmespath==1.0.0\n",
        encoding="utf-16",
    )
    installer = Installer(tmp_path / "package", "3.14")
    installer.install(installer.read(listed))
    versions = {name: each.version for name, each in installer.present().items()}
    assert "sqlparse" not in versions
    assert versions["jmespath"] == "1.0.0"
    for name in ("idna", "python-dateutil"):
        assert versions[name] == metadata.version(name)
