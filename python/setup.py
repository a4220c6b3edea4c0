"""Builds oodctl into the package as a shared library. That takes Go and a C compiler."""

import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithLibrary(build_py):
    def run(self) -> None:
        super().run()
        if not shutil.which('go'):
            raise SystemExit('building ood_monitor takes Go 1.26 or later, and there is no `go` on the PATH')
        library = Path(self.build_lib, 'ood_monitor', 'libood.so').resolve()
        subprocess.run(['go', 'build', '-tags=python', '-buildmode=c-shared', '-trimpath', '-buildvcs=false',
                        '-ldflags=-s', '-o', library, './oodctl'],
                       cwd=Path(__file__).resolve().parent.parent, env=os.environ | {'CGO_ENABLED': '1'}, check=True)
        library.with_suffix('.h').unlink(missing_ok=True)


# The library is loaded with ctypes, so one wheel serves every Python on its platform.
setup(cmdclass={'build_py': BuildWithLibrary}, options={'bdist_wheel': {'plat_name': sysconfig.get_platform()}})
