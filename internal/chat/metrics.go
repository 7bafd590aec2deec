package chat

import "github.com/prometheus/client_golang/prometheus"

type metrics struct {
	stored, delivered prometheus.Counter
	byes              *prometheus.CounterVec
}

func (s *Server) registerMetrics() {
	s.metrics = metrics{
		stored:    prometheus.NewCounter(prometheus.CounterOpts{Name: "kith_chat_messages_total", Help: "Messages that this node has stored."}),
		delivered: prometheus.NewCounter(prometheus.CounterOpts{Name: "kith_chat_deliveries_total", Help: "Live messages queued for connections."}),
		byes:      prometheus.NewCounterVec(prometheus.CounterOpts{Name: "kith_chat_byes_total", Help: "Connections that this node has closed, by code."}, []string{"code"}),
	}
	gauge := func(name, help string, count func() int) prometheus.Collector {
		return prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(count()) })
	}
	s.Metrics.MustRegister(s.metrics.stored, s.metrics.delivered, s.metrics.byes,
		gauge("kith_chat_connections", "Open connections.", sizeOf(s, s.conns)),
		gauge("kith_chat_people", "Users with a connection to this node.", sizeOf(s, s.people)),
		gauge("kith_chat_rooms", "Rooms that a connection to this node is in.", sizeOf(s, s.rooms)),
		gauge("kith_chat_owned_rooms", "Rooms whose messages this node is ordering.", s.ownedRooms))
}

func sizeOf[K comparable, V any](s *Server, guarded map[K]V) func() int {
	return func() int {
		s.mu.Lock()
		defer s.mu.Unlock()
		return len(guarded)
	}
}
