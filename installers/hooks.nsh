; Tauri's installer offers to close the app only. Windows cannot replace or delete the other two programs while they run
; either, and an AI client keeps sctl-mcp running.
!macro CloseSidecars
  !insertmacro CheckIfAppIsRunning "$INSTDIR\sctl-mcp.exe" "sctl-mcp"
  !insertmacro CheckIfAppIsRunning "$INSTDIR\sctl.exe" "sctl"
!macroend

!macro NSIS_HOOK_PREINSTALL
  !insertmacro CloseSidecars
!macroend

!macro NSIS_HOOK_PREUNINSTALL
  !insertmacro CloseSidecars
!macroend
