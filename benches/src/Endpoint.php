<?php

declare(strict_types=1);

namespace Cassandra\Benches;

/** A running server, and how to speak to it. */
final class Endpoint
{
    /** @param string|null $certificate the file to trust, under TLS */
    public function __construct(
        public readonly string $host,
        public readonly int $port,
        public readonly Transport $transport = Transport::Usual,
        public readonly ?string $certificate = null,
    ) {}
}
