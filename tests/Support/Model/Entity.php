<?php

declare(strict_types=1);

namespace Cassandra\Tests\Support\Model;

abstract class Entity
{
    private readonly int $version;

    public function version(): int
    {
        return $this->version;
    }
}
