"""Fetches the packages that hold the text, each with its registry's own client."""

import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Packages:
    """Each method returns the folder of an unpacked package, and fetches it only once."""

    cache: Path

    def pypi(self, name: str, version: str) -> Path:
        return self._fetch(name, f"pip install --no-deps --target . {name}=={version}")

    def npm(self, name: str, version: str) -> Path:
        return self._fetch(name, f"tar xf $(npm pack {name}@{version})") / "package"

    def conda(self, name: str, version: str) -> Path:
        create = "micromamba create --yes --no-deps --channel conda-forge --prefix ./env"
        return self._fetch(name, f"{create} {name}={version}") / "env"

    def debian(self, name: str, version: str) -> Path:
        return self._fetch(name, f"apt-get download {name}={version} && dpkg -x *.deb .")

    def _fetch(self, name: str, command: str) -> Path:
        folder = self.cache / name.replace("/", "-")
        if not folder.exists():
            partial = self.cache / "partial"
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir(parents=True)
            subprocess.run(command, shell=True, check=True, cwd=partial)
            partial.rename(folder)
        return folder
