//go:build fastdds

package fastdds

import (
	"errors"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/internal/ros/loopback"
	"github.com/ood-monitor/ood_monitor/internal/testkit/conformance"
)

// patience is reached only by a failing test.
const patience = 30 * time.Second

func TestConformance(t *testing.T) {
	conformance.Run(t, func(t *testing.T) conformance.Network {
		domain := loopback.ForTest(t)
		return conformance.Network{
			Dial:    Dialer(domain.Getenv),
			Trigger: func(service string) (msgs.TriggerResponse, error) { return triggerAsRMWFastRTPS(domain, service) },
		}
	})
}

// triggerAsRMWFastRTPS accepts only a reply whose related identity names the
// client's reader and the request's sequence number.
func triggerAsRMWFastRTPS(domain *loopback.Domain, service string) (response msgs.TriggerResponse, err error) {
	client, err := openParticipant(settings{domain: domain.ID, reach: reachLoopback}, "client")
	if err != nil {
		return response, err
	}
	defer client.close()
	_, reader, readerErr := client.addReader(replyName(service), response.TypeName(), ros.Reliable(10))
	requests, writerErr := client.addWriter(requestName(service), new(msgs.TriggerRequest).TypeName(), ros.Reliable(10))
	if err := errors.Join(readerErr, writerErr); err != nil {
		return response, err
	}
	for deadline := time.Now().Add(patience); requests.matched(nil) == 0 && time.Now().Before(deadline); {
		time.Sleep(matchPoll)
	}
	var codec msgs.Codec
	if err := requests.write(codec.Encode(new(msgs.TriggerRequest)), &identity{guid: reader}); err != nil {
		return response, err
	}
	reply, ok := client.next(patience)
	if !ok || reply.related != (identity{reader, 1}) {
		return response, errors.New("no reply that belongs to the request")
	}
	err = codec.Decode(reply.payload, &response)
	return response, err
}
