# Completion for fish. `troupe --complete` knows the commands and their options.
function __troupe_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l program (string replace -r '^~/' "$HOME/" -- $words[1])
    set -e words[1]
    $program --complete $words "$current" 2>/dev/null
end

complete -c troupe -f -a '(__troupe_complete | tail -n +2)'
complete -c troupe -F -n 'contains -- (__troupe_complete)[1] files folders'
