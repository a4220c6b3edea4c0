package main

import "fmt"

// completionCommand prints what makes a shell ask oodctl for completions, and
// offer file names where it has none.
type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (cmd *completionCommand) Run(c *console) error {
	const bash = "complete -o default -C oodctl oodctl"
	_, err := fmt.Fprintln(c.out, map[string]string{
		"bash": bash,
		"zsh":  "autoload -U +X bashcompinit && bashcompinit\n" + bash,
		"fish": "complete -c oodctl -a '(env COMP_LINE=(commandline -cp) oodctl)'",
	}[cmd.Shell])
	return err
}
