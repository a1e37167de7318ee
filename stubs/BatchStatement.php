<?php

declare(strict_types=1);

namespace Cassandra;

/** Up to 65,535 writes in one request. */
final class BatchStatement implements Statement
{
    /** @param \Cassandra::BATCH_* $type */
    public function __construct($type = \Cassandra::BATCH_LOGGED) {}

    /**
     * Adds a statement. Its arguments are encoded when the batch is run.
     *
     * @param string|SimpleStatement|PreparedStatement $statement
     * @param array<array-key, mixed>|null $arguments
     * @return void
     */
    public function add($statement, $arguments = null) {}
}
