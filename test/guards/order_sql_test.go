package guards

// A guard that matters only between two open transactions needs PostgreSQL. The rest are quicker on SQLite.
var (
	storage     = in("order/internal/storagetest", "sqlite")
	storageRace = in("order/internal/storagetest", "postgres")
	feed        = in("order/internal/event", "postgres")
	delivery    = in("order/internal/delivery", "sqlite")
	staff       = in("order/internal/staff", "sqlite")
)

// orderSQL is the order service's conditional writes, row locks and guarding keys. Coupons and points
// are counted first and checked in Go, while their rows are locked.
var orderSQL = []guard{
	{
		"order version", "order/internal/orderdb/sqlgen/queries.sql.go",
		"version = $9", "(version = $9 OR TRUE)",
		storage("TestOneWriterOfAVersionWins"),
	},
	{
		"reschedule", "order/internal/orderdb/sqlgen/queries.sql.go",
		"version = $3", "(version = $3 OR TRUE)",
		storage("TestAStaleReaderCannotPutAnOrderToRest"),
	},
	{
		"claim", "order/internal/orderdb/sqlgen/queries.sql.go",
		"due_at = CAST($3 AS BIGINT)", "(due_at = CAST($3 AS BIGINT) OR TRUE)",
		storage("TestOneReplicaClaimsADueOrder"),
	},
	{
		"held reference", "order/internal/migrations/00001_orders.sql",
		"UNIQUE INDEX orders_one_per_reference", "INDEX orders_one_per_reference",
		storage("TestOneLiveOrderHoldsAReference"),
	},
	{
		"one failure log row", "order/internal/orderdb/sqlgen/queries.sql.go",
		"ON CONFLICT (order_id) DO NOTHING", "",
		storage("TestAnOrderIsInTheFailureLogOnce"),
	},
	{
		"one case per cause", "order/internal/orderdb/sqlgen/queries.sql.go",
		"(order_id, cause) DO NOTHING", "(order_id, cause) DO UPDATE SET id = excluded.id",
		storage("TestACauseHasOneCase"),
	},
	{
		"first resolution", "order/internal/orderdb/sqlgen/queries.sql.go",
		"$5 AND resolved_at IS NULL", "$5",
		storage("TestACaseKeepsItsFirstResolution"),
	},
	{
		"one event per version", "order/internal/migrations/00001_orders.sql",
		"PRIMARY KEY, -- the order's id", ", -- the order's id",
		storage("TestAVersionHasOneEvent"),
	},
	{
		"one event per position", "order/internal/migrations/00002_events.sql",
		"UNIQUE INDEX events_feed", "INDEX events_feed",
		storage("TestAPositionHasOneEvent"),
	},
	{
		"one sequencer at a time", "order/internal/event/sqlgen/feed.sql.go",
		"UPDATE feed_head SET position = position WHERE id = 1 RETURNING position", "SELECT position FROM feed_head",
		feed("TestReplicasNumberEachEventOnceAndEachOrdersInOrder"),
	},
	{
		"product kind", "order/internal/catalog/sqlgen/queries.sql.go",
		"WHERE products.kind = excluded.kind", "",
		storage("TestAProductKeepsItsKindAndStock"),
	},
	{
		"stock", "order/internal/catalog/sqlgen/queries.sql.go",
		"AND stock >= CAST($1 AS BIGINT)", "",
		storage("TestTheLastUnitsAreSoldOnce"),
	},
	{
		"stock in the schema", "order/internal/migrations/00001_orders.sql",
		"CHECK (stock >= 0)", "",
		storage("TestTheSchemaRefusesNegativeStock"),
	},
	{
		"night capacity", "order/internal/catalog/sqlgen/queries.sql.go",
		"AND nights.booked + excluded.booked <=", "AND 0 <=",
		storage("TestTheLastRoomIsBookedOnce"),
	},
	{
		"first booking of a night", "order/internal/catalog/sqlgen/queries.sql.go",
		"WHERE CAST($3 AS BIGINT) <=", "WHERE 0 <=",
		storage("TestANightsFirstBookingMustFitToo"),
	},
	{
		"blocked night", "order/internal/catalog/sqlgen/queries.sql.go",
		"NOT nights.blocked AND", "",
		storage("TestABlockedNightIsNotBooked"),
	},
	{
		"product row lock", "order/internal/catalog/sqlgen/queries.sql.go",
		"UPDATE products SET stock = stock WHERE id = $1 RETURNING", "SELECT * FROM products WHERE id = $1 --",
		storageRace("TestABookedRoomIsNotWithdrawn"),
	},
	{
		"coupon uses", "order/internal/coupon/use.go",
		"uses > c.MaxUses:", "false:",
		storage("TestACouponsLastUseGoesToOneCustomer"),
	},
	{
		"coupon uses by customer", "order/internal/coupon/use.go",
		"own > c.MaxUsesPerCustomer", "false",
		storage("TestACustomerUsesACouponUpToItsLimit"),
	},
	{
		"coupon expiry", "order/internal/coupon/use.go",
		"!now.Before(c.ExpiresAt)", "false",
		storage("TestAnExpiredCouponIsNotUsed"),
	},
	{
		"points balance", "order/internal/points/points.go",
		"e.Delta < 0 && e.SpendableAt.IsZero()", "false",
		storage("TestPointsAreSpentOnceAndOnlyWhenMature"),
	},
	{
		"purchase limit", "order/internal/purchase/sqlgen/queries.sql.go",
		"= 0 OR purchase_counts", "= 0 OR TRUE OR purchase_counts",
		storage("TestACustomerBuysUpToTheLimit"),
	},
	{
		"one revival", "order/internal/purchase/sqlgen/queries.sql.go",
		"WHERE purchases.status = 'REFUNDED'", "",
		storageRace("TestOneOrderRevivesARefundedPurchase"),
	},
	{
		"own purchase", "order/internal/purchase/sqlgen/queries.sql.go",
		"order_id = $4", "(order_id = $4 OR TRUE)",
		storage("TestOneOrderRevivesARefundedPurchase"),
	},
	{
		"cart row lock", "order/internal/cart/sqlgen/queries.sql.go",
		"UPDATE carts SET items = items", "SELECT 1 FROM carts",
		storageRace("TestTwoPaidOrdersBothLeaveTheCart"),
	},
	{
		"idempotency key", "order/internal/idempotency/sqlgen/queries.sql.go",
		"DO NOTHING", "DO UPDATE SET resource_id = excluded.resource_id",
		storage("TestTwinRequestsTakeEffectOnce"),
	},
	{
		"vault reseal", "order/internal/vault/sqlgen/queries.sql.go",
		"sealed = $4", "(sealed = $4 OR TRUE)",
		storage("TestResealingNeverBringsBackAnOldValue"),
	},
	{
		"vault first value", "order/internal/vault/sqlgen/queries.sql.go",
		"DO NOTHING", "DO UPDATE SET sealed = excluded.sealed",
		storage("TestReplicasAgreeOnAnEnsuredValue"),
	},
	{
		"delivery round", "order/internal/delivery/sqlgen/queries.sql.go",
		"round = $2", "(round = $2 OR TRUE)",
		delivery("TestAnAttemptThatEndsAfterAReplayDoesNotCancelIt"),
	},
	{
		"replay needs its endpoint", "order/internal/delivery/sqlgen/queries.sql.go",
		"AND endpoint_id IN (SELECT endpoints.id FROM endpoints)", "",
		delivery("TestADeliveryOfADeletedEndpointIsNotReplayed"),
	},
	{
		"one member per login", "order/internal/staff/sqlgen/queries.sql.go",
		"(login) DO NOTHING", "(login) DO UPDATE SET role = excluded.role",
		staff("TestSignIn"),
	},
	{
		"sign-in after a reset", "order/internal/staff/sqlgen/queries.sql.go",
		"password_hash = $2", "(password_hash = $2 OR TRUE)",
		staff("TestASignInLosesToAChangeMadeWhileItHashed"),
	},
	{
		"sign-in after disabling", "order/internal/staff/sqlgen/queries.sql.go",
		"AND NOT disabled", "",
		staff("TestASignInLosesToAChangeMadeWhileItHashed"),
	},
	{
		"no credit of attempts", "order/internal/staff/sqlgen/queries.sql.go",
		"AND attempts > 0", "",
		staff("TestForgivenAttemptsAreNotSavedUp"),
	},
	{
		"one live key per name", "order/internal/migrations/00003_staff.sql",
		"UNIQUE INDEX api_keys_live_name", "INDEX api_keys_live_name",
		staff("TestKeys"),
	},
	{
		"first revocation", "order/internal/staff/sqlgen/queries.sql.go",
		"coalesce(revoked_at, $1)", "$1",
		staff("TestKeys"),
	},
	{
		"revocation by name", "order/internal/staff/sqlgen/queries.sql.go",
		"$2 AND revoked_at IS NULL", "$2",
		staff("TestANameRevokesItsLiveKey"),
	},
}
