; Adds $INSTDIR to the user's PATH, or removes it, leaving all the rest as it was.
; NSIS cuts its own strings at 1,024 characters, so the text is held in Windows' memory instead.

!include LogicLib.nsh
!include WinMessages.nsh

!define PATH_BYTES 65536 ; Windows' limit
!define AS_WRITTEN 0x10000006 ; RegGetValue: text, with %NAMES% left unexpanded
!define NO_SUCH_VALUE 2

; ACTION is add or remove. $1 holds ";PATH;", so that each entry lies between two semicolons,
; and $2 points just after the first of them.
!macro EditUserPath ACTION
  System::Alloc 70000
  Pop $1
  IntPtrOp $2 $1 + 2
  System::Call 'kernel32::lstrcpyW(p r1, w ";")'
  System::Call 'advapi32::RegGetValueW(p 0x80000001, w "Environment", w "Path", i ${AS_WRITTEN}, \
    p 0, p r2, *i ${PATH_BYTES}) i .r0'
  ${If} $0 == 0
  ${OrIf} $0 == ${NO_SUCH_VALUE}
    System::Call 'kernel32::lstrlenW(p r2) i .r0'
    ${If} $0 > 0
      System::Call 'kernel32::lstrcatW(p r1, w ";")'
    ${EndIf}
    StrCpy $4 ";$INSTDIR;"
    System::Call 'shlwapi::StrStrIW(p r1, w r4) p .r3'
    !if ${ACTION} == add
      ${If} $3 P= 0
        StrCpy $4 "$INSTDIR;"
        System::Call 'kernel32::lstrcatW(p r1, w r4)'
        !insertmacro StoreUserPath
      ${EndIf}
    !else
      ${If} $3 P<> 0
        StrLen $0 ";$INSTDIR"
        IntOp $0 $0 * 2
        IntPtrOp $4 $3 + $0 ; what follows our entry
        System::Call 'kernel32::lstrlenW(p r4) i .r0'
        IntOp $0 $0 + 1
        IntOp $0 $0 * 2
        System::Call 'kernel32::RtlMoveMemory(p r3, p r4, p r0)'
        !insertmacro StoreUserPath
      ${EndIf}
    !endif
  ${EndIf}
  System::Free $1
!macroend

!macro StoreUserPath
  System::Call 'kernel32::lstrlenW(p r2) i .r0'
  ${If} $0 == 0
    DeleteRegValue HKCU Environment Path
  ${Else}
    IntOp $0 $0 * 2
    IntPtrOp $3 $1 + $0
    System::Call '*$3(&i2 0)' ; the text ends in place of the last semicolon
    System::Call 'advapi32::RegSetKeyValueW(p 0x80000001, w "Environment", w "Path", i 2, p r2, i r0)'
  ${EndIf}
  SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 STR:Environment /TIMEOUT=2000
!macroend
