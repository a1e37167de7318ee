<?php

declare(strict_types=1);

namespace Cassandra\Tests\Unit\Values;

use Cassandra\Bigint;
use Cassandra\Duration;
use Cassandra\Exception\InvalidArgumentException;
use Cassandra\Set;
use Cassandra\Tests\Support\Expect;
use Cassandra\Type;
use PHPUnit\Framework\TestCase;

final class TypeTest extends TestCase
{
    public function testTypesPrintAsTheyWereNamed(): void
    {
        $user = Type::userType('a', Type::int(), 'b', Type::text());
        self::assertSame(
            'map<text, list<varchar>>',
            (string) Type::map(Type::text(), Type::collection(Type::varchar())),
        );
        self::assertSame('tuple<int, userType<a:int, b:text>>', (string) Type::tuple(Type::int(), $user));
        self::assertSame(['n', 'k.n', null], [
            (string) $user->withName('n'),
            (string) $user->withName('n')->withKeyspace('k'),
            $user->name(),
        ]);
    }

    public function testAScalarTypeIsOneSharedObject(): void
    {
        self::assertSame(Type::bigint(), (new Bigint(1))->type());
        self::assertSame(Type::int(), (new Set('int'))->type()->valueType());
    }

    public function testTypesCompareByStructureAndWithStrings(): void
    {
        $user = Type::userType('a', Type::text());
        self::assertTrue($user->withName('n') == Type::userType('a', Type::varchar()));
        self::assertFalse($user == Type::userType('b', Type::text()));
        self::assertFalse($user->withName('n') == Type::userType('a', Type::int())->withName('n'));
        self::assertFalse(Type::set(Type::int()) == Type::collection(Type::int()));
        self::assertFalse(Type::ascii() == Type::text());
        self::assertTrue(Type::int() == 'int');
    }

    public function testEveryScalarTypeCreatesItsValue(): void
    {
        self::assertEquals(new Duration(1, 2, 3), Type::duration()->create(1, 2, 3));
        self::assertEquals(new Bigint(5), Type::counter()->create(5));
        self::assertSame([5, 5.0, true, 'x', 0], [
            Type::int()->create(5),
            Type::double()->create(5),
            Type::boolean()->create(true),
            Type::ascii()->create('x'),
            Type::int()->create(),
        ]);
        self::assertSame(4, Type::uuid()->create()->version());
    }

    public function testBadDefinitionsAreRefused(): void
    {
        Expect::throws(InvalidArgumentException::class, "Unsupported type 'INT'", static fn() => new Set('INT'));
        Expect::throws(InvalidArgumentException::class, 'a valid Cassandra\Type', static fn() => Type::set('int'));
        Expect::throws(InvalidArgumentException::class, 'name/type pairs', static fn() => Type::userType('a'));
        Expect::throws(InvalidArgumentException::class, "Duplicate field 'a'", static fn() => Type::userType(
            'a',
            Type::int(),
            'a',
            Type::int(),
        ));
    }

    public function testDepthAndSizeAreLimited(): void
    {
        $grow = static fn(int $levels, callable $wrap) => array_reduce(
            range(1, $levels),
            static fn(Type $type): Type => $wrap($type),
            Type::int(),
        );
        $list = Type::collection(...);
        self::assertSame(64, substr_count((string) $grow(64, $list), 'list'));
        Expect::throws(InvalidArgumentException::class, 'more than 64 deep', static fn() => $grow(65, $list));
        Expect::throws(
            InvalidArgumentException::class,
            'more than 100000 types',
            static fn() => $grow(60, static fn(Type $type): Type => Type::tuple($type, $type)),
        );
    }
}
