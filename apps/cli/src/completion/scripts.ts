import type { Shell } from '../commands/completion.ts';

// The scripts know no command, and so stay right after an upgrade. They evaluate nothing that was typed or answered.
// An answer's first line is "paths" if a path may be given, and each other line is a candidate.

const bash = `# Completion for cadastre, in bash 4 or later.
_cadastre() {
  local answer
  mapfile -t answer < <(cadastre __complete bash "\${COMP_LINE:0:COMP_POINT}" "$2" 2>/dev/null)
  COMPREPLY=("\${answer[@]:1}")
  if [[ \${answer[0]-} == paths ]]; then compopt -o default; fi
}
complete -F _cadastre cadastre
`;

const zsh = `#compdef cadastre
_cadastre() {
  local -a answer candidates
  local result=1
  answer=("\${(@f)$(cadastre __complete zsh "\${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)}")
  candidates=("\${(@)answer[2,-1]}")
  compset -P 1 '--*='
  _describe cadastre candidates && result=0
  [[ $answer[1] == paths ]] && _files && result=0
  return result
}
if [[ \${funcstack[1]-} == _cadastre ]]; then
  _cadastre
else
  (( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
  compdef _cadastre cadastre
fi
`;

const fish = `# Completion for cadastre.
function __cadastre_complete
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -l answer (cadastre __complete fish $words[2..-1] "$typed" 2>/dev/null)
    string join \\n -- $answer[2..-1]
    # For a command that it does not know, fish completes paths.
    if test "$answer[1]" = paths
        complete -C "__cadastre_path $typed"
    end
end
complete -c cadastre -f -a '(__cadastre_complete)'
`;

export const SCRIPTS: Readonly<Record<Shell, string>> = { bash, zsh, fish };
