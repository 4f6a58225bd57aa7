@echo off
rem Installs what is missing, then opens the window. Arguments go to `digitree`.
call "%~dp0setup.cmd"
if errorlevel 1 exit /b 1
"%~dp0..\.venv\Scripts\digitree.exe" %*
