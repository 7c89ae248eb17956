; The Windows installer, for one user and without administrator rights. installer.py runs it.
Unicode true
; 64-bit like the program where NSIS can, since a 64-bit Wine runs nothing else.
!if /FileExists "${NSISDIR}/Stubs/lzma_solid-amd64-unicode"
    Target amd64-unicode
!endif
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma
Name "CurveSieve"
OutFile "${OUTPUT}"
; The folder is fixed, so the uninstaller can never be pointed at one that holds other things.
!define HOME "$LOCALAPPDATA\Programs\CurveSieve"
!define CLASSES "Software\Classes"
!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\CurveSieve"
!define KIND "CurveSieve.Project"

!include MUI2.nsh
!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "${HOME}\curvesieve.exe"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Windows refuses to open a running program for writing.
!macro RequireClosed PROGRAM
    ${If} ${FileExists} "${HOME}\${PROGRAM}"
        ClearErrors
        FileOpen $0 "${HOME}\${PROGRAM}" a
        ${If} ${Errors}
            MessageBox MB_OK|MB_ICONSTOP "CurveSieve is running. Close it and try again." /SD IDOK
            Abort
        ${EndIf}
        FileClose $0
    ${EndIf}
!macroend

; Projects that a user has saved beside the program or the examples stay.
!macro RemoveProgram
    !insertmacro RequireClosed curvesieve.exe
    !insertmacro RequireClosed curvesieve-cli.exe
    RMDir /r "${HOME}\_internal"
    RMDir /r "$LOCALAPPDATA\CurveSieve\Cache"
!macroend

!macro TellExplorer
    System::Call 'shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)'
!macroend

Section
    !insertmacro RemoveProgram
    SetOutPath "${HOME}"
    File /r "${FILES}"
    WriteUninstaller "${HOME}\uninstall.exe"
    SetOutPath "$DOCUMENTS"
    CreateShortcut "$SMPROGRAMS\CurveSieve.lnk" "${HOME}\curvesieve.exe"

    WriteRegStr HKCU "${CLASSES}\.sieve" "" "${KIND}"
    WriteRegStr HKCU "${CLASSES}\${KIND}" "" "CurveSieve project"
    WriteRegStr HKCU "${CLASSES}\${KIND}\DefaultIcon" "" "${HOME}\curvesieve.exe,0"
    WriteRegStr HKCU "${CLASSES}\${KIND}\shell\open\command" "" '"${HOME}\curvesieve.exe" "%1"'
    !insertmacro TellExplorer

    WriteRegStr HKCU "${ENTRY}" DisplayName "CurveSieve"
    WriteRegStr HKCU "${ENTRY}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${ENTRY}" DisplayIcon "${HOME}\curvesieve.exe"
    WriteRegStr HKCU "${ENTRY}" InstallLocation "${HOME}"
    WriteRegStr HKCU "${ENTRY}" UninstallString '"${HOME}\uninstall.exe"'
    WriteRegStr HKCU "${ENTRY}" QuietUninstallString '"${HOME}\uninstall.exe" /S'
    WriteRegDWORD HKCU "${ENTRY}" NoModify 1
    WriteRegDWORD HKCU "${ENTRY}" NoRepair 1
SectionEnd

Section Uninstall
    !insertmacro RemoveProgram
    !include "${REMOVALS}"
    Delete "${HOME}\uninstall.exe"
    RMDir "${HOME}"
    RMDir "$LOCALAPPDATA\CurveSieve"
    Delete "$SMPROGRAMS\CurveSieve.lnk"

    ReadRegStr $0 HKCU "${CLASSES}\.sieve" ""
    ${If} $0 == "${KIND}"
        DeleteRegKey HKCU "${CLASSES}\.sieve"
    ${EndIf}
    DeleteRegKey HKCU "${CLASSES}\${KIND}"
    DeleteRegKey HKCU "${ENTRY}"
    !insertmacro TellExplorer
SectionEnd
