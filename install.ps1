# Installs opencodez into WSL and leaves an `opencodez` command for PowerShell and cmd.exe.
# All of it is one block, so a download that is cut short does nothing.
param(
    [string]$Version,
    [string]$Repo = $env:OPENCODEZ_RELEASE_REPO,
    [string]$Distribution,
    [switch]$Force
)

& {
    $ErrorActionPreference = 'Stop'
    $ProgressPreference = 'SilentlyContinue'
    # A release's copy of this script names the repository that it came from.
    $defaultRepo = ''

    if (-not $Repo) { $Repo = $defaultRepo }
    if (-not $Repo) { throw 'This copy names no repository; give -Repo OWNER/REPO.' }
    if ($Repo -notmatch '^[\w.-]+/[\w.-]+\z') { throw "The repository must be OWNER/REPO, not $Repo." }
    if ($Distribution -notmatch '^[\w.-]*\z') { throw "$Distribution is not the name of a WSL distribution." }
    if (-not (Get-Command wsl.exe -ErrorAction SilentlyContinue)) {
        throw 'opencodez runs in WSL. Run "wsl --install", restart Windows, and try again.'
    }
    $wsl = @(if ($Distribution) { '--distribution', $Distribution }) + '--exec'
    $linuxHome = & wsl.exe @wsl printenv HOME
    if ($LASTEXITCODE -ne 0) { throw 'WSL has no such Linux distribution. "wsl --list" shows them; "wsl --install" adds one.' }

    $api = if ($env:OPENCODEZ_RELEASE_API) { $env:OPENCODEZ_RELEASE_API.TrimEnd('/') } else { 'https://api.github.com' }
    function Get-File([uri]$Address, [string]$Path, $Headers = @{}) {
        if ($Address.Scheme -ne 'https' -and -not $Address.IsLoopback) {
            throw "$Address is not HTTPS; plain HTTP is for loopback only."
        }
        try {
            Invoke-WebRequest -UseBasicParsing -Uri $Address -OutFile $Path -Headers $Headers
        } catch {
            throw "Cannot download ${Address}: $($_.Exception.Message)"
        }
    }

    # The latest release's install.sh does the work, whichever version is wanted.
    $work = Join-Path ([IO.Path]::GetTempPath()) ([IO.Path]::GetRandomFileName())
    $script, $sums, $listing = 'install.sh', 'SHA256SUMS', 'release.json' | ForEach-Object { Join-Path $work $_ }
    $sharedBefore = $env:WSLENV
    New-Item -ItemType Directory $work | Out-Null
    try {
        $headers = @{}
        if ($env:OPENCODEZ_RELEASE_TOKEN) { $headers.Authorization = "Bearer $env:OPENCODEZ_RELEASE_TOKEN" }
        Get-File "$api/repos/$Repo/releases/latest" $listing $headers
        $release = Get-Content -Raw -Encoding UTF8 -LiteralPath $listing | ConvertFrom-Json
        foreach ($path in $script, $sums) {
            $name = Split-Path -Leaf $path
            $asset = $release.assets | Where-Object name -EQ $name
            if (-not $asset) { throw "Release $($release.tag_name) has no $name." }
            Get-File $asset.browser_download_url $path
        }
        $hash = (Get-FileHash -Algorithm SHA256 -LiteralPath $script).Hash
        if (-not (@(Get-Content -LiteralPath $sums) -match "^$hash [ *]install\.sh$")) {
            throw 'install.sh does not match SHA256SUMS, so nothing was installed.'
        }

        $options = @('--repo', $Repo)
        if ($Version) { $options += '--version', $Version }
        if ($Force) { $options += '--force' }
        $env:WSLENV = (@($sharedBefore, 'OPENCODEZ_RELEASE_API', 'OPENCODEZ_RELEASE_TOKEN') | Where-Object { $_ }) -join ':'
        $scriptInLinux = & wsl.exe @wsl wslpath -a $script
        & wsl.exe @wsl sh $scriptInLinux @options
        if ($LASTEXITCODE -ne 0) { throw 'The installation in WSL failed.' }
    } finally {
        $env:WSLENV = $sharedBefore
        Remove-Item -Recurse -Force -LiteralPath $work
    }

    # The login shell gives the agent's commands the PATH that they have in a WSL terminal.
    $folder = Join-Path $env:LOCALAPPDATA 'opencodez'
    $command = "@wsl.exe $wsl bash -lc `"exec ~/.local/bin/opencodez \`"`$@\`"`" opencodez %*"
    New-Item -ItemType Directory -Force $folder | Out-Null
    [IO.File]::WriteAllText((Join-Path $folder 'opencodez.cmd'), "$command`r`n")

    # Through the registry, since .NET would expand the %NAMES% in the user's PATH for good.
    if ($env:OS -eq 'Windows_NT') {
        $path = (Get-Item HKCU:\Environment).GetValue('Path', '', 'DoNotExpandEnvironmentNames')
        if (($path -split ';') -notcontains $folder) {
            Set-ItemProperty HKCU:\Environment Path -Type ExpandString -Value "$path;$folder".TrimStart(';')
            # Any change made this way has Windows tell new terminals to read the variables again.
            [Environment]::SetEnvironmentVariable('OPENCODEZ_INSTALLING', $null, 'User')
            $env:Path += ";$folder"
        }
    }
    Write-Host "The opencodez command in $folder runs $linuxHome/.local/bin/opencodez in WSL."
}
