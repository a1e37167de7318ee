<?php

declare(strict_types=1);

namespace Cassandra\RetryPolicy;

/** Also retries once at the level that the live replicas can meet, which weakens what a request guarantees. */
final class DowngradingConsistency implements \Cassandra\RetryPolicy {}
