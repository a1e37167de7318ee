<?php

declare(strict_types=1);

namespace Cassandra;

/**
 * What a request observer is told of one statement, batch or further page.
 *
 * @property-read string $statement the CQL, without bound values; a batch's statements are joined by semicolons
 * @property-read string|null $keyspace
 * @property-read string|null $node the last node that it was sent to, as `address:port`
 * @property-read int $attempts how often it was sent
 * @property-read float $seconds from the call to the answer
 * @property-read (Exception&\Throwable)|null $error
 */
final class RequestReport
{
    /** Only the driver makes reports. */
    private function __construct() {}
}
