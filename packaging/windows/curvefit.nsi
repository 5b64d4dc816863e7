; The Windows installer, for NSIS 3.08 or later. build.py compiles it.
; It installs for one user, since technicians are seldom administrators.

; A 64-bit installer where NSIS can make one, since Wine may have no 32-bit half.
!if /FileExists "${NSISDIR}\Stubs\zlib-amd64-unicode"
  Target amd64-unicode
!else
  Unicode true
!endif

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh
!include Sections.nsh
!include WinVer.nsh
!include x64.nsh
!include user_path.nsh

!define WINDOW "$INSTDIR\curvefit-window.exe"
!define CLASSES "Software\Classes"
!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\Curvefit"
!define OLDEST_BUILD 17763 ; Windows 10 1809, the oldest that Qt runs on
!define TOO_OLD 3 ; exit statuses; NSIS itself uses 1 and 2
!define IN_USE 4

Name Curvefit
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\Curvefit"
InstallDirRegKey HKCU "${LISTING}" InstallLocation
RequestExecutionLevel user
ManifestDPIAware true
SetCompressor zlib ; larger than LZMA, but several times quicker to build and to install

!define MUI_COMPONENTSPAGE_NODESC
!define MUI_FINISHPAGE_RUN "${WINDOW}"
!insertmacro MUI_PAGE_COMPONENTS
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Windows does not let a running program's file be opened for writing.
!macro WaitUntilClosed PROGRAM
  ${DoWhile} ${FileExists} "${PROGRAM}"
    ClearErrors
    FileOpen $0 "${PROGRAM}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${If} ${Cmd} `MessageBox MB_RETRYCANCEL "Close Curvefit, then click Retry." /SD IDCANCEL IDCANCEL`
      SetErrorLevel ${IN_USE}
      Quit
    ${EndIf}
  ${Loop}
!macroend

; Only our own files go, since the user may have put others in the folder.
!macro RemoveProgram
  !insertmacro WaitUntilClosed "${WINDOW}"
  !insertmacro WaitUntilClosed "$INSTDIR\curvefit.exe"
  ${If} ${FileExists} "$INSTDIR\_internal\curvefit_app\*"
    RMDir /r "$INSTDIR\_internal"
  ${EndIf}
  !include "${TOP_FILES}" ; a Delete for each file beside _internal
!macroend

!macro DeclareType TYPE TITLE
  WriteRegStr HKCU "${CLASSES}\${TYPE}" "" "${TITLE}"
  WriteRegStr HKCU "${CLASSES}\${TYPE}\DefaultIcon" "" "${WINDOW},0"
  WriteRegStr HKCU "${CLASSES}\${TYPE}\shell\open" FriendlyAppName Curvefit
  WriteRegStr HKCU "${CLASSES}\${TYPE}\shell\open\command" "" '"${WINDOW}" "%1"'
!macroend

; Data files keep the program that they open with. Curvefit only joins their Open with menu.
!macro OfferFor ENDING
  WriteRegStr HKCU "${CLASSES}\${ENDING}\OpenWithProgids" Curvefit.Data ""
!macroend

!macro WithdrawFrom ENDING
  DeleteRegValue HKCU "${CLASSES}\${ENDING}\OpenWithProgids" Curvefit.Data
!macroend

!macro ForDataFiles ACTION
  !insertmacro ${ACTION} .csv
  !insertmacro ${ACTION} .tsv
  !insertmacro ${ACTION} .txt
  !insertmacro ${ACTION} .dat
  !insertmacro ${ACTION} .xlsx
  !insertmacro ${ACTION} .xls
  !insertmacro ${ACTION} .ods
!macroend

!macro AnnounceFileTypes
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)" ; SHCNE_ASSOCCHANGED
!macroend

Section Curvefit Program
  SectionIn RO
  !insertmacro RemoveProgram ; an earlier version's libraries must not mix with this one's
  SetOutPath $INSTDIR
  File /r "${BUNDLE}\*"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  SetOutPath $DOCUMENTS ; where shortcuts start, so that nobody saves among the program's files
  CreateShortcut "$SMPROGRAMS\Curvefit.lnk" "${WINDOW}"

  !insertmacro DeclareType Curvefit.Project "Curvefit project"
  !insertmacro DeclareType Curvefit.Method "Curvefit method"
  !insertmacro DeclareType Curvefit.Data "Data file"
  WriteRegStr HKCU "${CLASSES}\.curvefit" "" Curvefit.Project
  WriteRegStr HKCU "${CLASSES}\.curvefit-method" "" Curvefit.Method
  !insertmacro ForDataFiles OfferFor
  !insertmacro AnnounceFileTypes

  WriteRegStr HKCU "${LISTING}" DisplayName Curvefit
  WriteRegStr HKCU "${LISTING}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${LISTING}" DisplayIcon "${WINDOW}"
  WriteRegStr HKCU "${LISTING}" InstallLocation $INSTDIR
  WriteRegStr HKCU "${LISTING}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${LISTING}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
  SectionGetSize ${Program} $0
  WriteRegDWORD HKCU "${LISTING}" EstimatedSize $0
  WriteRegDWORD HKCU "${LISTING}" NoModify 1
  WriteRegDWORD HKCU "${LISTING}" NoRepair 1
SectionEnd

Section /o "A shortcut on the desktop"
  CreateShortcut "$DESKTOP\Curvefit.lnk" "${WINDOW}"
SectionEnd

Section /o "The curvefit command on PATH" OnPath
  !insertmacro EditUserPath add
SectionEnd

Function .onInit
  ${IfNot} ${RunningX64}
  ${OrIfNot} ${AtLeastWin10}
  ${OrIfNot} ${AtLeastBuild} ${OLDEST_BUILD}
    MessageBox MB_ICONSTOP "Curvefit needs 64-bit Windows 10, version 1809, or later." /SD IDOK
    SetErrorLevel ${TOO_OLD}
    Quit
  ${EndIf}
  ${GetParameters} $0
  ClearErrors
  ${GetOptions} $0 /AddToPath $1
  ${IfNot} ${Errors}
    !insertmacro SelectSection ${OnPath}
  ${EndIf}
FunctionEnd

; Preferences and recovered work stay, in $LOCALAPPDATA\Curvefit.
Section Uninstall
  !insertmacro RemoveProgram
  !insertmacro EditUserPath remove
  Delete "$SMPROGRAMS\Curvefit.lnk"
  Delete "$DESKTOP\Curvefit.lnk"
  DeleteRegKey HKCU "${CLASSES}\.curvefit"
  DeleteRegKey HKCU "${CLASSES}\.curvefit-method"
  DeleteRegKey HKCU "${CLASSES}\Curvefit.Project"
  DeleteRegKey HKCU "${CLASSES}\Curvefit.Method"
  DeleteRegKey HKCU "${CLASSES}\Curvefit.Data"
  !insertmacro ForDataFiles WithdrawFrom
  !insertmacro AnnounceFileTypes
  DeleteRegKey HKCU "${LISTING}"
  Delete "$INSTDIR\uninstall.exe"
  RMDir $INSTDIR
SectionEnd
