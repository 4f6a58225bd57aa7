@echo off
rem Installs what is missing, then runs the tests. Arguments go to pytest.
setlocal
call "%~dp0setup.cmd" --dev
if errorlevel 1 exit /b 1
cd /d "%~dp0.."
.venv\Scripts\python -m pytest %*
exit /b %errorlevel%
