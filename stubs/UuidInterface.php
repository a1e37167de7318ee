<?php

declare(strict_types=1);

namespace Cassandra;

/** What Uuid and Timeuuid share. */
interface UuidInterface
{
    /**
     * The 36 characters, in lower case.
     *
     * @return string
     */
    public function uuid();

    /**
     * The version: 1 for time-based, 4 for random.
     *
     * @return int
     */
    public function version();
}
