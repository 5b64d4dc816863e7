; The Windows installer, for Inno Setup 6.3 or later. build.py compiles it and gives the Version.

#define Window "{app}\curvefit-window.exe"

[Setup]
AppId=Curvefit
AppName=Curvefit
AppVersion={#Version}
DefaultDirName={autopf}\Curvefit
; Technicians are seldom administrators.
PrivilegesRequired=lowest
PrivilegesRequiredOverridesAllowed=dialog
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
MinVersion=10.0
ChangesAssociations=yes
DisableProgramGroupPage=yes
LicenseFile=..\LICENSE
UninstallDisplayIcon={#Window}
SolidCompression=yes
WizardStyle=modern

[Tasks]
Name: "desktopicon"; Description: "{cm:CreateDesktopIcon}"; Flags: unchecked

[InstallDelete]
; An earlier version's libraries must not mix with this one's.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "..\dist\curvefit\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\Curvefit"; Filename: "{#Window}"
Name: "{autodesktop}\Curvefit"; Filename: "{#Window}"; Tasks: desktopicon

[Registry]
Root: HKA; Subkey: "Software\Classes\.curvefit"; ValueType: string; ValueData: "Curvefit.Project"; Flags: uninsdeletevalue
Root: HKA; Subkey: "Software\Classes\Curvefit.Project"; ValueType: string; ValueData: "Curvefit project"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\Curvefit.Project\DefaultIcon"; ValueType: string; ValueData: "{#Window},0"
Root: HKA; Subkey: "Software\Classes\Curvefit.Project\shell\open\command"; ValueType: string; ValueData: """{#Window}"" ""%1"""

[Run]
Filename: "{#Window}"; Description: "{cm:LaunchProgram,Curvefit}"; Flags: nowait postinstall skipifsilent
