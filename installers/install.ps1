# Installs sctl and sctl-mcp on Windows, for this user, in PowerShell 5.1 or 7. It never edits PATH.
#
#   --app, SCTL_APP=1  Also install the tray app
#   SCTL_VERSION       The version (default: the latest)
#   SCTL_INSTALL_DIR   Where the programs go (default: %LOCALAPPDATA%\sctl\bin)
#   SCTL_REPOSITORY    Where releases are published, such as https://github.com/OWNER/NAME
#
# `iex` runs this in the caller's session. The block keeps its settings out of there, and failures throw, because
# `exit` would close the window.
& {
    $ErrorActionPreference = 'Stop'
    # The progress bar makes downloads many times slower in 5.1.
    $ProgressPreference = 'SilentlyContinue'

    # scripts/package fills this in.
    $published_at = ''

    function Get-Architecture {
        if ($env:OS -ne 'Windows_NT') { throw 'This script is for Windows. On Linux and macOS, use install.sh.' }
        # A 32-bit PowerShell finds the machine's own architecture in the first of these.
        $processor = if ($env:PROCESSOR_ARCHITEW6432) { $env:PROCESSOR_ARCHITEW6432 } else { $env:PROCESSOR_ARCHITECTURE }
        switch ($processor) {
            'AMD64' { 'x86_64' }
            'ARM64' { 'arm64' }
            default { throw "sctl has no build for $processor processors, only for x86_64 and arm64." }
        }
    }

    function Get-ReleaseFile([string]$Folder, [string]$Name) {
        $url = "$repository/releases/$Folder/$Name"
        $path = Join-Path $work $Name
        $client = New-Object Net.WebClient
        try {
            $client.DownloadFile($url, $path)
        } catch {
            $cause = $_.Exception.GetBaseException().Message
            throw "Could not download $url ($cause). Check the connection, and that this release exists."
        } finally {
            $client.Dispose()
        }
        $path
    }

    function Get-Checksums([string]$Folder) {
        $checksums = @{}
        foreach ($line in Get-Content -LiteralPath (Get-ReleaseFile $Folder 'checksums.txt')) {
            if ($line -match '^(\S+) +\*?(\S+)$') { $checksums[$Matches[2]] = $Matches[1].ToLower() }
        }
        $checksums
    }

    function Get-VerifiedFile([string]$Name) {
        $wanted = $checksums[$Name]
        if (-not $wanted) { throw "checksums.txt has no line for $Name. Nothing was installed." }
        Write-Host "Downloading $Name"
        $path = Get-ReleaseFile "download/v$version" $Name
        $found = (Get-FileHash -LiteralPath $path -Algorithm SHA256).Hash.ToLower()
        if ($found -ne $wanted) {
            Write-Host "expected SHA-256: $wanted`nfound:            $found"
            throw "$Name is damaged or has been altered. Nothing was installed."
        }
        $path
    }

    # Windows renames a running program, but neither replaces nor deletes it. A later run removes what has to stay.
    function Move-Program([string]$Name) {
        $place = Join-Path $dir $Name
        if (Test-Path -LiteralPath $place) { [IO.File]::Move($place, "$place.$unique.old") }
        [IO.File]::Move((Join-Path $staged $Name), $place)
        Get-ChildItem -LiteralPath $dir -Filter "$Name.*.old" | Remove-Item -Force -ErrorAction SilentlyContinue
    }

    $app = $env:SCTL_APP -eq '1'
    foreach ($argument in $args) {
        if ($argument -notin '--app', '-App') { throw "Unknown option $argument. The only one is --app." }
        $app = $true
    }
    $repository = $(if ($env:SCTL_REPOSITORY) { $env:SCTL_REPOSITORY } else { $published_at }).TrimEnd('/')
    if ($repository -notmatch '^https?://') {
        throw 'Set SCTL_REPOSITORY to the address where sctl is published, such as https://github.com/OWNER/NAME.'
    }
    $arch = Get-Architecture
    $version = "$env:SCTL_VERSION" -replace '^v'
    if ($version -match '[^0-9A-Za-z.+-]') { throw "SCTL_VERSION must be a version such as 1.2.3, not `"$env:SCTL_VERSION`"." }
    $dir = if ($env:SCTL_INSTALL_DIR) { $env:SCTL_INSTALL_DIR } else { Join-Path $env:LOCALAPPDATA 'sctl\bin' }
    $dir = $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($dir)

    $unique = [Guid]::NewGuid().ToString('N')
    $work = [IO.Directory]::CreateDirectory((Join-Path ([IO.Path]::GetTempPath()) "sctl-$unique")).FullName
    $staged = Join-Path $dir ".sctl-$unique"
    try {
        if ($version) {
            $checksums = Get-Checksums "download/v$version"
        } else {
            # The latest release's checksums name its version, which spares GitHub's API and its rate limit.
            $checksums = Get-Checksums 'latest/download'
            foreach ($name in $checksums.Keys) {
                if ($name -match "^sctl-(\d[0-9A-Za-z.+-]*)-windows-$arch\.zip$") { $version = $Matches[1] }
            }
            if (-not $version) { throw "The latest release's checksums.txt lists no build for windows-$arch. Nothing was installed." }
        }
        $programs = "sctl-$version-windows-$arch"
        $archive = Get-VerifiedFile "$programs.zip"
        $setup = if ($app) { Get-VerifiedFile "sctl-app-$version-windows-$arch.exe" }
        Add-Type -AssemblyName System.IO.Compression.FileSystem
        [IO.Compression.ZipFile]::ExtractToDirectory($archive, $work)

        try {
            $null = [IO.Directory]::CreateDirectory($staged)
        } catch {
            throw "Cannot write to $dir. Set SCTL_INSTALL_DIR to a directory of your own."
        }
        $names = 'sctl.exe', 'sctl-mcp.exe'
        foreach ($name in $names) { [IO.File]::Copy([IO.Path]::Combine($work, $programs, $name), (Join-Path $staged $name)) }
        $report = & (Join-Path $staged 'sctl.exe') version
        if ($LASTEXITCODE -ne 0) { throw 'This build of sctl does not run here. Nothing was installed.' }
        $updated = Test-Path -LiteralPath (Join-Path $dir 'sctl.exe')
        foreach ($name in $names) { Move-Program $name }
        Write-Host "Installed $(Join-Path $dir 'sctl.exe') and $(Join-Path $dir 'sctl-mcp.exe')."
        Write-Host ($report -join "`n")

        if ($app) {
            $status = (Start-Process -FilePath $setup -ArgumentList '/S' -Wait -PassThru).ExitCode
            if ($status -ne 0) { throw "The app's installer failed with status $status. Quit sctl, and try again." }
            Write-Host 'Installed the app. It is in the Start menu.'
        }
    } finally {
        Remove-Item -LiteralPath $work, $staged -Recurse -Force -ErrorAction SilentlyContinue
    }

    if ($updated) { Write-Host 'If sctl is running, restart it and your AI clients to use this version.' }
    if ($dir.TrimEnd('\') -notin "$env:PATH".Split([IO.Path]::PathSeparator).TrimEnd('\')) {
        Write-Host "$dir is not on your PATH."
        Write-Host 'To add it, open "Edit environment variables for your account" from the Start menu, and edit Path.'
    }
} @args
