<?php

declare(strict_types=1);

namespace Cassandra\Tests\Support;

use Cassandra;
use Cassandra\Cluster\Builder;
use Cassandra\Exception\InvalidQueryException;
use Cassandra\Testing\Node;
use InvalidArgumentException;

/** The server under test: the one that CASSANDRA_TEST_HOST names, or else a bundled node. */
final class Server
{
    private static ?self $instance = null;

    private ?bool $isBundledNode = null;

    private function __construct(
        public readonly string $host,
        public readonly int $port,
        public readonly ?Node $node = null,
    ) {}

    public static function get(): self
    {
        return self::$instance ??= self::locate((string) getenv('CASSANDRA_TEST_HOST'));
    }

    public function builder(): Builder
    {
        return Cassandra::cluster()->withContactPoints($this->host)->withPort($this->port);
    }

    /** Asks the server, since CASSANDRA_TEST_HOST may name a bundled node too. */
    public function isBundledNode(): bool
    {
        try {
            if ($this->isBundledNode === null) {
                $this->builder()->build()->connect()->execute('SELECT * FROM system.schema_keyspaces');
            }

            return $this->isBundledNode ??= true;
        } catch (InvalidQueryException) {
            return $this->isBundledNode = false;
        }
    }

    private static function locate(string $address): self
    {
        if ($address === '') {
            $node = Node::start();

            return new self($node->host, $node->port, $node);
        }
        if (!preg_match('/^\[?(.+?)\]?:(\d+)$/', trim($address), $parts)) {
            throw new InvalidArgumentException("CASSANDRA_TEST_HOST must be host:port, '{$address}' given");
        }

        return new self($parts[1], (int) $parts[2]);
    }
}
