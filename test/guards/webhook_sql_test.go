package guards

var (
	inbox     = in("webhook/internal/inbox", "sqlite")
	inboxRace = in("webhook/internal/inbox", "postgres")
)

// webhookSQL is the webhook service's conditional writes.
var webhookSQL = []guard{
	{
		"events share a job", "webhook/internal/inbox/sqlgen/queries.sql.go",
		"ELSE inbox.ticket", "ELSE excluded.ticket",
		inbox("TestOnlyAFirstVouchedEventReplacesTheJob"),
	},
	{
		"events keep the backoff", "webhook/internal/inbox/sqlgen/queries.sql.go",
		"ELSE inbox.due_at", "ELSE excluded.due_at",
		inbox("TestOnlyAFirstVouchedEventReplacesTheJob"),
	},
	{
		"event during a lookup", "webhook/internal/inbox/sqlgen/queries.sql.go",
		"last_event = $2", "(last_event = $2 OR TRUE)",
		inbox("TestALookupClearsOnlyTheEventsItSaw"),
	},
	{
		"replaced job", "webhook/internal/inbox/sqlgen/queries.sql.go",
		"ticket = $2", "(ticket = $2 OR TRUE)",
		inbox("TestAReplacedJobPostponesNothing"),
	},
	{
		"one rescuer", "webhook/internal/inbox/sqlgen/queries.sql.go",
		"WHERE inbox.due_at < $3", "WHERE TRUE",
		inboxRace("TestOneReplicaRescuesAnOverdueLookup"),
	},
}
