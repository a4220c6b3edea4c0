package logs

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/ood-monitor/ood_monitor/internal/core/plaincsv"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
	"github.com/ood-monitor/ood_monitor/internal/desk/logs/table"
)

// mostParameters is the number that a model may estimate.
const mostParameters = 32

// parameters are the true values of a simulator's randomized parameters, episode by episode.
type parameters struct {
	path     string
	names    []string
	episodes map[string][]float64
	// users holds the run that each episode's row was found for.
	users sync.Map
}

// episodeKey makes 7, 07 and 7.0 one episode.
func episodeKey(cell string) string {
	if number, err := strconv.ParseFloat(cell, 64); err == nil {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return strings.Clone(cell)
}

// readParameters reads a CSV file with the column episode, and a column for each parameter.
func readParameters(path string, o *Options) (*parameters, error) {
	isEpisode := func(title string) bool { return strings.EqualFold(strings.TrimSpace(title), plaincsv.Episode) }
	rows, err := table.Open(path, func(cells []string) ([]string, bool) {
		if len(cells) > 1 && slices.ContainsFunc(cells, isEpisode) {
			return cells, false
		}
		return nil, false
	})
	if errors.Is(err, table.ErrNoHeader) {
		return nil, fmt.Errorf("%w. A parameters file has a column named episode, and one for each parameter", err)
	} else if err != nil {
		return nil, err
	}
	defer rows.Close()
	p, episode := &parameters{path: path, episodes: map[string][]float64{}}, slices.IndexFunc(rows.Header, isEpisode)
	var columns []int
	for column, title := range rows.Header {
		title = strings.TrimSpace(title)
		if slices.Contains(p.names, title) {
			return nil, fmt.Errorf("%s has two columns named %s", path, title)
		} else if column != episode && title != "" { // pandas gives its index no title
			p.names, columns = append(p.names, title), append(columns, column)
		}
	}
	if len(columns) > mostParameters {
		return nil, fmt.Errorf("%s has %d parameters, and a model may have %d", path, len(columns), mostParameters)
	}
	for err = rows.Next(); err == nil; err = rows.Next() {
		if err := p.add(rows, episodeKey(rows.Cell(episode)), columns); err != nil {
			return nil, err
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, err
	}
	return p, p.dropConstants(o)
}

func (p *parameters) add(rows *table.Reader, episode string, columns []int) error {
	if p.episodes[episode] != nil || episode == "" {
		return rows.Errorf("the episode %q is blank, or has an earlier row", episode)
	}
	for k, column := range columns {
		value, err := rows.Number(column)
		if err != nil {
			return err
		} else if !stats.Finite(value) {
			return rows.Errorf("%s is %q, and must be a finite number", p.names[k], rows.Cell(column))
		}
		p.episodes[episode] = append(p.episodes[episode], value)
	}
	return nil
}

func (p *parameters) dropConstants(o *Options) error {
	for k := len(p.names) - 1; k >= 0; k-- {
		values := map[float64]bool{}
		for _, row := range p.episodes {
			values[row[k]] = true
		}
		if len(values) > 1 {
			continue
		}
		o.Log.Warn().Msgf("%s: %s never varies, so it cannot be estimated and is left out", p.path, p.names[k])
		p.names = slices.Delete(p.names, k, k+1)
		for episode, row := range p.episodes {
			p.episodes[episode] = slices.Delete(row, k, k+1)
		}
	}
	if len(p.names) == 0 {
		return fmt.Errorf("%s has no parameter that differs between episodes", p.path)
	}
	return nil
}

// of returns the parameters of a reading's run. Its row has the episode's name, which may follow the log's and a #.
// A log with no episodes goes by its own name, with or without the extension.
func (p *parameters) of(r *Reading) ([]float64, error) {
	log := filepath.Base(r.Path)
	keys := []string{log, episodeKey(strings.TrimSuffix(log, filepath.Ext(log)))}
	if episode, found := strings.CutPrefix(r.Run, r.Path+"#"); found {
		keys = []string{log + "#" + episode, episodeKey(episode)}
	}
	for _, key := range keys {
		if p.episodes[key] == nil {
			continue
		}
		if user, _ := p.users.LoadOrStore(key, r.Run); user != r.Run {
			return nil, fmt.Errorf("%s: the episode %s could be %s or %s: write it as %s", p.path, key, user, r.Run, keys[0])
		}
		return p.episodes[key], nil
	}
	return nil, fmt.Errorf("%s has no row for the episode %s, which begins in %s", p.path, keys[1], r.Where())
}
