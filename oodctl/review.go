package main

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"time"

	"github.com/rs/zerolog"

	"github.com/ood-monitor/ood_monitor/internal/desk/labels"
	"github.com/ood-monitor/ood_monitor/internal/desk/review"
	"github.com/ood-monitor/ood_monitor/internal/desk/scratch"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

type reviewCommand struct {
	Paths  []string `arg:"" name:"path" help:"Logs, journals, or a fleet's folder."`
	Model  string   `required:"" placeholder:"FILE" help:"Model written by oodctl fit."`
	Labels string   `placeholder:"FILE" help:"Where the labels are kept (default: labels.yaml, beside the model)."`
	JSON   bool     `help:"Print the events as JSON, and serve nothing."`
	ServingFlags
	ScoringFlags
}

// ServingFlags are the flags of the commands that serve the review page.
type ServingFlags struct {
	Listen string   `group:"Serving the page" default:"127.0.0.1:8734" placeholder:"ADDRESS" help:"Where to listen (default: ${default}). Anyone who can reach it can label events."`
	Host   []string `group:"Serving the page" placeholder:"NAME" help:"A host name under which the page may be opened, beside localhost and plain addresses. Repeatable."`
}

func (cmd *reviewCommand) Run(c *console) error {
	folder, err := scratch.Folder()
	if err != nil {
		return err
	}
	defer scratch.Remove(folder)
	library, err := cmd.library(c, folder)
	if err != nil {
		return err
	}
	if !cmd.JSON {
		return cmd.serve(c, library, func(string) {})
	}
	library.Scan(context.Background())
	state, err := library.State()
	if err != nil {
		return err
	}
	return printJSON(c, map[string]any{"events": state.Events, "unreadable": state.Unreadable})
}

func (cmd *reviewCommand) library(c *console, folder string) (*review.Library, error) {
	file, err := cmd.readModel(cmd.Model)
	if err != nil {
		return nil, err
	}
	options := cmd.options(c, file.Model.Info().NeedsCommands)
	options.Log, options.Progress, options.Proposed = c.log.Level(zerolog.WarnLevel), nil, cmd.Proposed
	return review.New(review.Config{
		Paths: cmd.Paths, ModelPath: cmd.Model, Model: file, Options: options, Monitor: cmd.monitorOptions(),
		Labels:  labels.File(cmp.Or(cmd.Labels, filepath.Join(filepath.Dir(cmd.Model), "labels.yaml"))),
		Scratch: folder, Hosts: cmd.Host,
		Save: func(path string, taught modelfile.File, parent string) error {
			return writeModel(c, path, taught, parent)
		},
	})
}

// serve goes on until Ctrl-C. It gives ready the page's address.
func (f *ServingFlags) serve(c *console, library *review.Library, ready func(url string)) error {
	listener, err := net.Listen("tcp", f.Listen)
	if err != nil {
		return fmt.Errorf("%w: choose another address with --listen", err)
	}
	url := "http://" + listener.Addr().String() + "/"
	c.printf("The review page is at %s\nCtrl-C ends it. Labels are saved as they are made.\n", url)
	go library.Run(context.Background())
	ready(url)
	server := http.Server{Handler: library.Handler(), ReadHeaderTimeout: time.Minute}
	return server.Serve(listener)
}
