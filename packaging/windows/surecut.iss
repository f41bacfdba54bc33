; The Windows installer, for Inno Setup 6.3 or newer. build_app.py runs it and gives the Version.

[Setup]
AppId=org.surecut.Surecut
AppName=Surecut
AppVersion={#Version}
SourceDir=..\..
OutputDir=dist
OutputBaseFilename=surecut-{#Version}-windows-setup
SetupIconFile=build\surecut\surecut.ico
UninstallDisplayIcon={app}\surecut-gui.exe
DefaultDirName={autopf}\Surecut
DisableProgramGroupPage=yes
PrivilegesRequired=lowest
PrivilegesRequiredOverridesAllowed=dialog
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
ChangesAssociations=yes
SolidCompression=yes
WizardStyle=modern

[InstallDelete]
; An upgrade must not leave the libraries of the older version beside its own.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "dist\surecut\*"; DestDir: "{app}"; Flags: ignoreversion recursesubdirs
Source: "dist\surecut\_internal\THIRD-PARTY-NOTICES.txt"; DestDir: "{app}"; Flags: ignoreversion

[Icons]
Name: "{autoprograms}\Surecut"; Filename: "{app}\surecut-gui.exe"

[Registry]
Root: HKA; Subkey: "Software\Classes\.surecut"; ValueType: string; ValueData: "Surecut.Project"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\Surecut.Project"; ValueType: string; ValueData: "Surecut project"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\Surecut.Project\DefaultIcon"; ValueType: string; ValueData: "{app}\surecut-gui.exe,0"
Root: HKA; Subkey: "Software\Classes\Surecut.Project\shell\open\command"; ValueType: string; ValueData: """{app}\surecut-gui.exe"" ""%1"""
Root: HKA; Subkey: "Software\Classes\.surecut-model"; ValueType: string; ValueData: "Surecut.Model"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\Surecut.Model"; ValueType: string; ValueData: "Surecut model"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\Surecut.Model\DefaultIcon"; ValueType: string; ValueData: "{app}\surecut-gui.exe,0"
Root: HKA; Subkey: "Software\Classes\Surecut.Model\shell\open\command"; ValueType: string; ValueData: """{app}\surecut-gui.exe"" ""%1"""

[Run]
Filename: "{app}\surecut-gui.exe"; Description: "Open Surecut"; Flags: nowait postinstall skipifsilent
