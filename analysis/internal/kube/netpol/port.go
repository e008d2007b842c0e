package netpol

import (
	"cmp"
	"strconv"

	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// LastPort is the highest port number.
const LastPort = 65535

// Protocols lists those that have ports.
var Protocols = []string{"TCP", "UDP", "SCTP"}

// Port is a port that a pod listens on. Its number or its name can be unknown, and is then zero.
type Port struct {
	Protocol, Name string
	Number         int64
}

func (p Port) String() string {
	if p.Number == 0 {
		return p.Name
	}
	return strconv.FormatInt(p.Number, 10)
}

// Protocol is that of an item of a ports list.
func Protocol(item object.Node) string { return cmp.Or(item.Get("protocol").Str(), "TCP") }

// Ports lists the ports that a pod declares.
func Ports(pod selector.Pod) []Port {
	var ports []Port
	for _, container := range pod.Workload.Containers() {
		for _, item := range container.Get("ports").Items() {
			number, _ := item.Get("containerPort").Int()
			ports = append(ports, Port{Protocol(item), item.Get("name").Str(), number})
		}
	}
	return ports
}

// On returns the port of a pod that a number or a name stands for. It reports false for a name that the pod lacks.
func (p Port) On(pod selector.Pod) (Port, bool) {
	for _, declared := range Ports(pod) {
		same := (p.Name != "" && declared.Name == p.Name) || (p.Number != 0 && declared.Number == p.Number)
		if same && declared.Protocol == p.Protocol {
			return declared, true
		}
	}
	return p, p.Number != 0 || pod.Workload == nil
}

// Target returns the port to which an item of a Service's ports leads, and the field that says so.
func Target(servicePort object.Node) (Port, object.Node) {
	field := servicePort.Get("targetPort")
	if !field.Exists() {
		field = servicePort.Get("port")
	}
	number, _ := field.Int()
	return Port{Protocol(servicePort), field.Str(), number}, field
}

// PortRange is the ports of one protocol that an item of a rule names. It has either a name or numbers.
type PortRange struct {
	// Field is the item's port, and List the list that holds the item.
	Field, List    object.Node
	Protocol, Name string
	First, Last    int64
	// Unknown is set when git does not show all of the item.
	Unknown bool
}

// portRange reads an item whose port is that number, or else a name.
func portRange(list, item object.Node, protocol string, number int64) PortRange {
	r := PortRange{Field: item.Get("port"), List: list, Protocol: protocol, Unknown: !item.AllKnown()}
	last, _ := item.Get("endPort").Int()
	switch text := r.Field.Scalar(); {
	case number > 0 && number <= LastPort:
		r.First, r.Last = number, min(max(number, last), LastPort)
	case text == "" || text == "0":
		r.First, r.Last = 1, LastPort
	default:
		r.Name = text
	}
	return r
}

// Single returns the one port that the range names, if it is of that kind.
func (r PortRange) Single() (Port, bool) {
	return Port{r.Protocol, r.Name, r.First}, r.First == r.Last && !r.Unknown
}

// Covers says whether a port is in the range.
func (r PortRange) Covers(port Port) selector.Answer {
	switch {
	case r.Unknown:
		return selector.Maybe
	case r.Protocol != port.Protocol:
		return selector.No
	case r.First == 1 && r.Last == LastPort:
		return selector.Yes
	case r.Name != "":
		return selector.If(r.Name == port.Name)
	case port.Number == 0:
		return selector.Maybe
	}
	return selector.If(r.First <= port.Number && port.Number <= r.Last)
}

// Value is a port number as the range's policy writes it.
func (r PortRange) Value(number int64) any {
	if isCilium(r.Field.Object) {
		return strconv.FormatInt(number, 10)
	}
	return number
}
