<?php

declare(strict_types=1);

namespace Cassandra\Exception;

/** `executeMany()` stopped after a failure, which is this exception's previous one. Nothing is under way any more. */
class BulkException extends RuntimeException
{
    /**
     * Each input that failed. It is a list, since a generator's keys can repeat.
     *
     * @return list<array{key: mixed, error: \Throwable}>
     */
    public function getFailures() {}

    /**
     * How many succeeded. With the failures, they are all the inputs that were read.
     *
     * @return int
     */
    public function getSucceeded() {}
}
