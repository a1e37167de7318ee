<?php

declare(strict_types=1);

namespace Cassandra\Tests\Unit\Values;

use Cassandra\Tests\Support\Misuse;
use PHPUnit\Framework\TestCase;

/** The classes that need no server. The integration test of the same name has all the others. */
final class MisuseTest extends TestCase
{
    /** @return iterable<string, array{string}> */
    public static function classes(): iterable
    {
        foreach (array_keys(Misuse::values()) as $class) {
            yield $class => [$class];
        }
    }

    /** @dataProvider classes */
    public function testEveryMisuseGivesAResultOrAnException(string $class): void
    {
        Misuse::sweep($class, Misuse::values()[$class]);
    }
}
