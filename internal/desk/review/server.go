package review

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
	"github.com/ood-monitor/ood_monitor/internal/desk/labels"
	"github.com/ood-monitor/ood_monitor/internal/desk/report/page"
)

//go:embed web
var web embed.FS

const (
	// windowPoints gives a chart about one for each pixel.
	windowPoints = 900
	// mostBytes bounds a request, and so a note.
	mostBytes = 16 << 10
)

// Handler serves the page. It never opens a file that a request names.
func (l *Library) Handler() http.Handler {
	files, _ := fs.Sub(web, "web") // it is embedded
	routes, started := http.NewServeMux(), time.Now().UnixNano()
	routes.Handle("GET /", http.FileServerFS(files))
	routes.Handle("GET /report/page/", http.StripPrefix("/report/page", http.FileServerFS(page.Shared)))
	routes.HandleFunc("GET /api/state", func(w http.ResponseWriter, r *http.Request) { l.serveState(w, r, started) })
	routes.HandleFunc("GET /api/window", l.serveWindow)
	routes.HandleFunc("POST /api/label", l.serveLabel)
	routes.HandleFunc("POST /api/update", func(w http.ResponseWriter, _ *http.Request) {
		if !l.askForUpdate() {
			http.Error(w, "the model is being updated already", http.StatusConflict)
		}
	})
	return l.guard(http.NewCrossOriginProtection().Handler(routes))
}

// guard refuses a name that another site could have pointed at this machine, and all that another site asks
// for but to follow a link to the page.
func (l *Library) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host, _, err := net.SplitHostPort(r.Host)
		if err != nil {
			host = strings.Trim(r.Host, "[]")
		}
		_, notAnAddress := netip.ParseAddr(host)
		known := func(name string) bool { return strings.EqualFold(name, host) }
		if notAnAddress != nil && !known("localhost") && !slices.ContainsFunc(l.config.Hosts, known) {
			http.Error(w, "this host name is unknown: allow it with --host", http.StatusForbidden)
			return
		}
		origin, site := r.Header.Get("Origin"), r.Header.Get("Sec-Fetch-Site")
		foreign := site == "cross-site" || site == "same-site" || origin != "" && !strings.HasSuffix(origin, "://"+r.Host)
		if foreign && r.URL.Path != "/" {
			http.Error(w, "another site may not ask for this", http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Security-Policy",
			"default-src 'self'; img-src data:; frame-ancestors 'none'; base-uri 'none'")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-cache")
		r.Body = http.MaxBytesReader(w, r.Body, mostBytes)
		next.ServeHTTP(w, r)
	})
}

func reply(w http.ResponseWriter, value any, err error) {
	var text []byte
	if err == nil {
		text, err = json.Marshal(value)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(text) // the page asks again
}

func (l *Library) serveState(w http.ResponseWriter, r *http.Request, started int64) {
	l.lock.RLock()
	tag := fmt.Sprintf(`"%d-%d-%x"`, started, l.version, stampOf(string(l.config.Labels)))
	l.lock.RUnlock()
	if w.Header().Set("ETag", tag); r.Header.Get("If-None-Match") == tag {
		w.WriteHeader(http.StatusNotModified)
		return
	}
	state, err := l.State()
	reply(w, state, err)
}

func (l *Library) serveWindow(w http.ResponseWriter, r *http.Request) {
	l.lock.RLock() // or the log's readings could be discarded meanwhile
	defer l.lock.RUnlock()
	run, g := l.run(r.FormValue("run"))
	if run == nil {
		http.Error(w, "there is no such run", http.StatusNotFound)
		return
	}
	from, fromErr := strconv.ParseFloat(r.FormValue("from"), 64)
	to, toErr := strconv.ParseFloat(r.FormValue("to"), 64)
	if fromErr != nil || toErr != nil || !stats.Finite(to-from) {
		http.Error(w, "from and to must be seconds", http.StatusBadRequest)
		return
	}
	var signals []int
	for i, signal := range g.columns.Signals {
		if slices.Contains(r.Form["signal"], signal.Name) {
			signals = append(signals, i)
		}
	}
	window, err := g.columns.Window(run, from, to, windowPoints, signals)
	reply(w, window, err)
}

// labelling is the page's request to change a label. Was is the one that it showed.
type labelling struct {
	Run, Cause string
	Label, Was labels.Label
}

func (l *Library) serveLabel(w http.ResponseWriter, r *http.Request) {
	var asked labelling
	if err := json.NewDecoder(r.Body).Decode(&asked); err != nil {
		http.Error(w, "the label cannot be read: "+err.Error(), http.StatusBadRequest)
		return
	}
	l.lock.RLock()
	run, g := l.run(asked.Run)
	l.lock.RUnlock()
	if run == nil {
		http.Error(w, "there is no such run", http.StatusNotFound)
		return
	}
	label := labelOf(g, run, asked.Label.Start, asked.Label.End)
	label.Verdict, label.Note, label.Cause = asked.Label.Verdict, asked.Label.Note, asked.Cause
	switch err := l.config.Labels.Set(label, asked.Was); {
	case errors.Is(err, labels.ErrChanged):
		http.Error(w, err.Error(), http.StatusConflict)
	case err != nil:
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
	default:
		l.change(func() {})
	}
}
