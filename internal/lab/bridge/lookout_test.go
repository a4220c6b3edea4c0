package bridge

import (
	"context"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/testkit/nodetest"
)

func TestEndsBeforeItCommandsARealRobot(t *testing.T) {
	r := newRig(t)
	r.Send("/odom", new(msgs.Odometry))
	r.mux("cautious_source:=limit")
	wheels := nodetest.Record[msgs.Twist](r.Bench, "/cmd_vel")
	node, err := Program().Start(nil, r.Dial, io.Discard)
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	node.Every(time.Minute, cancel)
	must(t, node.Spin(ctx))

	if err := node.Close(); err == nil || !strings.Contains(err.Error(), "another node publishes /odom") {
		t.Errorf("ended with %v", err)
	}
	if slices.ContainsFunc(wheels.Messages, func(m msgs.Twist) bool { return m != msgs.Twist{} }) {
		t.Error("the robot was told to move")
	}
}
