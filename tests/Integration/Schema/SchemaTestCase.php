<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Schema;

use Cassandra\Exception\ValidationException;
use Cassandra\Keyspace;
use Cassandra\Tests\Support\IntegrationTestCase;

abstract class SchemaTestCase extends IntegrationTestCase
{
    protected static function metadata(): Keyspace
    {
        return self::session()->schema()->keyspace(self::keyspace());
    }

    /** For what Cassandra turns off by default, and what the bundled node leaves out. */
    protected static function executeOrSkip(string $cql): void
    {
        try {
            self::session()->execute($cql);
        } catch (ValidationException $refusal) {
            if (!preg_match('/disabled|not support/i', $refusal->getMessage())) {
                throw $refusal;
            }
            self::markTestSkipped("The server refuses this: {$refusal->getMessage()}");
        }
    }
}
