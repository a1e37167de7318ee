<?php

declare(strict_types=1);

namespace Cassandra\Tests\Support;

use Cassandra\Cluster\Builder;

/** A test whose keyspace and sessions are on the SecuredServer. */
abstract class SecuredTestCase extends IntegrationTestCase
{
    protected static function builder(): Builder
    {
        return SecuredServer::get()->builder();
    }

    protected static function needsRealCassandra(string $feature): void
    {
        if (SecuredServer::get()->node !== null) {
            self::markTestSkipped("The bundled node has no {$feature}");
        }
    }
}
