import json
import shutil
import subprocess

import pytest

from tools.data import ROOT


@pytest.fixture
def uv(require, tmp_path):
    require(shutil.which("uv"), "uv")
    return lambda *arguments: subprocess.check_output(["uv", *arguments], cwd=tmp_path, text=True)


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_a_clean_install_does_the_main_job(origin, uv, require, kitchen, tmp_path):
    if origin == "wheel":
        uv("build", "--wheel", "--out-dir", tmp_path, ROOT)
        [package] = tmp_path.glob("*.whl")
    else:
        require((ROOT / ".git").exists(), "a git checkout")
        package = f"git+{ROOT.as_uri()}"
    uv("venv", venv := tmp_path / "venv")
    uv("pip", "install", "--python", venv, package)
    assert sum(path.lstat().st_size for path in venv.rglob("*")) < 750e6 and not list(venv.rglob("torch-*"))
    command = [venv / "bin/whichroom", "classify", kitchen, "--objects", "--json"]
    assert json.loads(subprocess.check_output(command, cwd=tmp_path))["scene"] == "kitchen"
    assert list(venv.rglob("whichroom/web/static/index.html"))
    refused = subprocess.run(
        [command[0], "cluster", ".", "-o", "out"], cwd=tmp_path, capture_output=True, text=True
    )
    assert refused.returncode == 2 and ".[cluster]" in refused.stderr


@pytest.mark.parametrize(
    ("python", "platform"), [("3.12", "x86_64-manylinux_2_28"), ("3.12", "aarch64-apple-darwin")]
)
def test_the_nao_extra_installs_something(python, platform, uv, monkeypatch):
    monkeypatch.setenv("MACOSX_DEPLOYMENT_TARGET", "14.0")
    target = ["--python-platform", platform, "--python-version", python, "--extra", "nao"]
    assert "qi==" in uv(
        "pip", "compile", "--quiet", "--only-binary", ":all:", *target, ROOT / "pyproject.toml"
    )


@pytest.mark.parametrize("python", ["3.10", "3.14"])
@pytest.mark.parametrize(
    "platform",
    ["x86_64-manylinux_2_28", "aarch64-manylinux_2_28", "aarch64-apple-darwin", "x86_64-pc-windows-msvc"],
)
def test_dependencies_have_wheels(platform, python, uv, monkeypatch):
    monkeypatch.setenv("MACOSX_DEPLOYMENT_TARGET", "14.0")
    target = ["--python-platform", platform, "--python-version", python]
    assert "onnxruntime==" in uv(
        "pip", "compile", "--quiet", "--only-binary", ":all:", *target, ROOT / "pyproject.toml"
    )
