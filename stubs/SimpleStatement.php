<?php

declare(strict_types=1);

namespace Cassandra;

/** A CQL string as an object. */
final class SimpleStatement implements Statement
{
    /** @param string $cql */
    public function __construct($cql) {}
}
