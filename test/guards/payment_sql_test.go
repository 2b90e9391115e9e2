package guards

var store = in("payment/internal/store", "sqlite")

// paymentSQL is the payment service's conditional writes and guarding keys. A record's version is among the rules.
var paymentSQL = []guard{
	{
		"first record", "payment/internal/store/sqlgen/queries.sql.go",
		"(order_id) DO NOTHING", "(order_id) DO UPDATE SET body = excluded.body",
		store("TestAStaleRecordIsNotWritten"),
	},
	{
		"record reseal", "payment/internal/store/sqlgen/queries.sql.go",
		"version = $4", "(version = $4 OR TRUE)",
		store("TestAStaleRecordIsNotWritten"),
	},
	{
		"mark outlives a write", "payment/internal/store/sqlgen/queries.sql.go",
		"COALESCE($1, marked_version)", "$1",
		store("TestAMarkStaysUntilItsVersionIsAcknowledged"),
	},
	{
		"acknowledged version", "payment/internal/store/sqlgen/queries.sql.go",
		"marked_version <= $2", "(marked_version <= $2 OR TRUE)",
		store("TestAMarkStaysUntilItsVersionIsAcknowledged"),
	},
	{
		"running cancel", "payment/internal/store/sqlgen/queries.sql.go",
		"order_id) VALUES ($1, $2) ON CONFLICT DO NOTHING", "order_id) VALUES ($1, $2)",
		store("TestARunningCancelIsIndexedOnce"),
	},
	{
		"one webhook note of a kind", "payment/internal/store/migrations/00001_payments.sql",
		"event_type, status, verdict)", "event_type, status, verdict, first_time)",
		store("TestRepeatedAndLateWebhooksChangeNothing"),
	},
	{
		"last webhook", "payment/internal/store/sqlgen/queries.sql.go",
		"WHERE arrive_time < $1", "",
		store("TestRepeatedAndLateWebhooksChangeNothing"),
	},
	{
		"one run per slot", "payment/internal/store/migrations/00001_payments.sql",
		"TEXT UNIQUE", "TEXT",
		store("TestARunIsQueuedOnce"),
	},
	{
		"one requested run", "payment/internal/store/migrations/00001_payments.sql",
		"UNIQUE INDEX runs_requested", "INDEX runs_requested",
		store("TestARunIsQueuedOnce"),
	},
	{
		"run version", "payment/internal/store/sqlgen/queries.sql.go",
		"version = $5", "(version = $5 OR TRUE)",
		store("TestAReplicaThatLostItsRunWritesNothing"),
	},
	{
		"finding stays closed", "payment/internal/store/sqlgen/queries.sql.go",
		"$8) ON CONFLICT DO NOTHING", "$8) ON CONFLICT (finding_id) DO UPDATE SET is_open = TRUE",
		store("TestAFindingIsRaisedAndCountedOnce"),
	},
	{
		"finding counted once", "payment/internal/store/migrations/00001_payments.sql",
		"PRIMARY KEY (run_id, finding_id)", "CHECK (TRUE)",
		store("TestAFindingIsRaisedAndCountedOnce"),
	},
}
