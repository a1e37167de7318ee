<?php

declare(strict_types=1);

namespace Cassandra;

/** A value of a CQL type that PHP has no type of its own for. */
interface Value
{
    /**
     * The CQL type.
     *
     * @return Type
     */
    public function type();
}
