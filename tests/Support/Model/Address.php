<?php

declare(strict_types=1);

namespace Cassandra\Tests\Support\Model;

final class Address
{
    public function __construct(
        public readonly string $city,
        public readonly ?int $zip,
    ) {}
}
