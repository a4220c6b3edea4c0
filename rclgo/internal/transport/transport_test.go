package transport

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/internal/ros/loopback"
	"github.com/ood-monitor/ood_monitor/internal/testkit/conformance"
)

// These tests use the rmw that RMW_IMPLEMENTATION names, since a process can load
// only one. `make test-ros` runs them under each.

// isolate confines this process and its children to a domain of their own.
func isolate(t *testing.T) {
	for _, setting := range loopback.ForTest(t).Env() {
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv(name, value)
	}
}

// patience is reached only by a failing test.
const patience = time.Minute

func call(t *testing.T, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	return exec.CommandContext(ctx, "ros2", append([]string{"service", "call"}, args...)...).CombinedOutput()
}

func TestConformance(t *testing.T) {
	conformance.Run(t, func(t *testing.T) conformance.Network {
		isolate(t)
		return conformance.Network{Dial: Dial, Lenient: rmwName() == "rmw_zenoh_cpp", Trigger: func(service string) (msgs.TriggerResponse, error) {
			output, err := call(t, service, "std_srvs/srv/Trigger")
			reply := regexp.MustCompile(`success=(\w+), message='(.*)'`).FindSubmatch(output)
			if reply == nil {
				return msgs.TriggerResponse{}, fmt.Errorf("no reply (%w) in:\n%s", err, output)
			}
			return msgs.TriggerResponse{Success: string(reply[1]) == "True", Message: string(reply[2])}, err
		}}
	})
}

func dial(t *testing.T) ros.Transport {
	isolate(t)
	transport, err := Dial(ros.Identity{Name: "node", Namespace: "/"})
	must(t, err)
	t.Cleanup(func() { transport.Close() })
	return transport
}

// rmw_fastrtps overestimates the size of this request, for its empty arrays.
func TestRequestArrivesWithNothingAfterIt(t *testing.T) {
	transport := dial(t)
	e := ros.Endpoint{Name: "/set", Type: "rcl_interfaces/srv/SetParameters", QoS: ros.Reliable(1)}
	var codec msgs.Codec
	must(t, transport.Serve(e, func(payload []byte) []byte {
		var request msgs.SetParametersRequest
		if err := codec.Decode(payload, &request); err != nil || len(payload) != len(codec.Encode(&request)) {
			t.Errorf("%d bytes decode as %+v, %v", len(payload), request, err)
		}
		return codec.Encode(&msgs.SetParametersResponse{Results: []msgs.SetParametersResult{{Reason: "heard"}}})
	}))
	ctx, cancel := context.WithCancel(t.Context())
	var calling sync.WaitGroup
	defer calling.Wait()
	calling.Go(func() {
		defer cancel()
		output, err := call(t, e.Name, e.Type, "{parameters: [{name: heartbeat_timeout}, {name: a}, {name: abcde}]}")
		if !strings.Contains(string(output), "reason='heard'") {
			t.Errorf("got %s, %v", output, err)
		}
	})
	must(t, transport.Spin(ctx))
}

func TestBacklogKeepsItsOrderAcrossTopics(t *testing.T) {
	const sent = "bbabaaabba"
	transport := dial(t)
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	heard, publishers := "", map[rune]ros.Publisher{}
	for _, topic := range "ab" {
		e := ros.Endpoint{Name: "/" + string(topic), Type: "std_msgs/msg/Bool", QoS: ros.Reliable(len(sent))}
		must(t, transport.Subscribe(e, func([]byte) {
			if heard += string(topic); len(heard) == len(sent) {
				cancel()
			}
		}))
		var err error
		publishers[topic], err = transport.Publisher(e)
		must(t, err)
	}
	for _, topic := range sent { // within a process, both rmws match and deliver at once
		must(t, publishers[topic].Publish(new(msgs.Codec).Encode(new(msgs.Bool))))
	}
	must(t, transport.Spin(ctx))
	if heard != sent {
		t.Errorf("heard %s, want %s", heard, sent)
	}
}

func TestRclGetsTheEnclave(t *testing.T) {
	isolate(t)
	if _, err := Dial(ros.Identity{Name: "node", Namespace: "/", Enclave: "no slash"}); err == nil || !strings.Contains(err.Error(), "nclave") {
		t.Errorf("an invalid enclave gave %v", err)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestNamesATypeThatIsNotInstalled(t *testing.T) {
	transport := dial(t)
	for _, name := range []string{"std_msgs/msg/Missing", "missing_msgs/msg/Bool", "std_srvs/srv/Missing", "missing_srvs/srv/Trigger"} {
		e := ros.Endpoint{Name: "/endpoint", Type: name, QoS: ros.Reliable(1)}
		_, publishErr := transport.Publisher(e)
		for _, err := range []error{publishErr, transport.Subscribe(e, nil), transport.Serve(e, nil)} {
			if err == nil || !strings.Contains(err.Error(), name+" is not installed") {
				t.Errorf("%s: got %v", name, err)
			}
		}
	}
}

func TestErrorsCarryNoStackTrace(t *testing.T) {
	_, err := dial(t).Publisher(ros.Endpoint{Name: "/no spaces", Type: "std_msgs/msg/Bool", QoS: ros.Reliable(1)})
	if err == nil || strings.Contains(err.Error(), "goroutine") {
		t.Errorf("got %v", err)
	}
}

func TestPublishingAfterCloseFails(t *testing.T) {
	transport := dial(t)
	p, err := transport.Publisher(ros.Endpoint{Name: "/flag", Type: "std_msgs/msg/Bool", QoS: ros.Reliable(1)})
	must(t, err)
	must(t, transport.Close())
	if p.Publish(new(msgs.Codec).Encode(new(msgs.Bool))) == nil || p.Matched() != 0 {
		t.Error("a closed publisher still works")
	}
}
