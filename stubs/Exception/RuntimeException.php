<?php

declare(strict_types=1);

namespace Cassandra\Exception;

/** A request failed. The parent of all failures of connections and servers. */
class RuntimeException extends \RuntimeException implements \Cassandra\Exception
{
    /** The coordinator, as `address:port`. Each getter gives null where the failure has no such detail. */
    public function getNode(): ?string {}

    /** The level that could not be met, a `Cassandra::CONSISTENCY_*`. */
    public function getConsistency(): ?int {}

    /** How many replicas the consistency level needed. */
    public function getRequiredReplicas(): ?int {}

    /** How many replicas were up. */
    public function getAliveReplicas(): ?int {}

    /** How many replicas answered. */
    public function getReceivedReplicas(): ?int {}

    /** The kind of write that failed, such as `SIMPLE`, `BATCH_LOG` or `CAS`. */
    public function getWriteType(): ?string {}

    /** Whether the replica that was asked for the data answered. */
    public function isDataPresent(): ?bool {}

    /** Whether a write may have been applied although it failed. */
    public function isOutcomeUnknown(): bool {}
}
