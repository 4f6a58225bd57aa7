@echo off
rem Installs what is missing: .venv and the package in it. With --dev, also what the tests need.
setlocal
set "root=%~dp0.."
set "target=."
set "stamp=.venv\installed"
if "%~1"=="--dev" set "target=.[dev]"
if "%~1"=="--dev" set "stamp=.venv\installed-dev"
pushd "%root%"

if exist .venv\Scripts\pip.exe goto install
rem ONNX Runtime has no wheels for later Pythons.
for %%p in ("py -3.14" "py -3.13" "py -3.12" "py -3.11" "python") do (
    set "launcher=%%~p"
    %%~p -c "import sys; sys.exit(sys.version_info.minor not in range(11, 15))" >nul 2>nul
    if not errorlevel 1 goto create
)
echo Digitree needs Python 3.11 to 3.14. Install one from python.org. 1>&2
goto failed

:create
%launcher% -m venv --clear .venv
if errorlevel 1 goto failed

:install
.venv\Scripts\python -c "import filecmp, sys; sys.exit(not filecmp.cmp(*sys.argv[1:], False))" pyproject.toml %stamp% 2>nul
if not errorlevel 1 goto done
echo Installing Digitree and its libraries into .venv; the first time takes a minute or two. 1>&2
.venv\Scripts\python -m pip install --quiet --disable-pip-version-check --editable "%target%"
if errorlevel 1 goto failed
copy /y pyproject.toml .venv\installed >nul
copy /y pyproject.toml %stamp% >nul

:done
popd
exit /b 0

:failed
popd
exit /b 1
