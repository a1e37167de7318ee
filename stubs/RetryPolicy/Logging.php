<?php

declare(strict_types=1);

namespace Cassandra\RetryPolicy;

/** Follows another policy, and logs each retry at INFO. */
final class Logging implements \Cassandra\RetryPolicy
{
    /** @param DefaultPolicy|DowngradingConsistency|Fallthrough $policy */
    public function __construct($policy) {}
}
