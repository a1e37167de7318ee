<?php

declare(strict_types=1);

namespace Cassandra\Tests\Unit\Values;

use Cassandra;
use Cassandra\Bigint;
use Cassandra\Exception\InvalidArgumentException;
use Cassandra\Exception\LogicException;
use Cassandra\Set;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\RandomValues;
use Cassandra\Type;
use PHPUnit\Framework\TestCase;

/** Dumping, serializing, cloning and freeing. */
final class ObjectBehaviourTest extends TestCase
{
    /** @return iterable<array{object, string}> */
    public static function dumps(): iterable
    {
        $type = static fn(string $name): string => "\"type\":{\"name\":\"{$name}\"}";
        $uuid = '550e8400-e29b-41d4-a716-446655440000';

        yield [new Cassandra\Tinyint(1), $type('tinyint') . ',"value":"1"'];
        yield [new Cassandra\Decimal('1.50'), $type('decimal') . ',"value":"150","scale":2'];
        yield [new Cassandra\Blob('a'), $type('blob') . ',"bytes":"0x61"'];
        yield [new Cassandra\Inet('1.2.3.4'), $type('inet') . ',"address":"1.2.3.4"'];
        yield [new Cassandra\Uuid($uuid), $type('uuid') . ",\"uuid\":\"{$uuid}\",\"version\":4"];
        yield [new Cassandra\Timestamp(1, 2000), $type('timestamp') . ',"seconds":1,"microseconds":2000'];
        yield [new Cassandra\Date(0), $type('date') . ',"seconds":0'];
        yield [new Cassandra\Time(5), $type('time') . ',"nanoseconds":"5"'];
        yield [new Cassandra\Duration(1, 2, 3), '"months":1,"days":2,"nanos":3'];
        yield [Type::set(Type::int())->create(10, 9), '"type":{"valueType":{"name":"int"}},"values":[9,10]'];
        yield [
            Type::userType('a', Type::text())->create(),
            '"type":{"types":{"a":{"name":"varchar"}}},"values":{"a":null}',
        ];
    }

    /** @dataProvider dumps */
    public function testEveryKindOfDumpShowsTheSameProperties(object $value, string $json): void
    {
        self::assertSame("{{$json}}", json_encode($value));
        self::assertSame("{{$json}}", json_encode((array) $value));
        self::assertSame("{{$json}}", json_encode(get_object_vars($value)));
    }

    public function testAMapDumpsEachValueBesideItsKey(): void
    {
        $map = Type::map(Type::text(), Type::int())->create('b', 1, 'a', 2);
        self::assertSame([['a', 'b'], [2, 1]], [$map->keys, $map->values]);
        $map->remove('a');
        self::assertStringEndsWith('"keys":["b"],"values":[1]}', json_encode($map));
    }

    public function testPropertiesCanBeReadAndNotWritten(): void
    {
        $number = new Bigint(7);
        self::assertSame(['7', true, false], [$number->value, isset($number->value), isset($number->other)]);
        Expect::throws(\Error::class, 'read-only', static fn() => $number->value = '8');
        Expect::throws(\Error::class, 'read-only', static fn() => $number->other[] = 1);
        Expect::throws(LogicException::class, 'already constructed', static fn() => $number->__construct(8));
        self::assertSame('7', $number->value());
    }

    public function testRandomValuesAndTypesSurviveSerializingAndCloning(): void
    {
        $random = new RandomValues(1);
        foreach (range(1, 400) as $round) {
            $type = $random->type($round % 4);
            foreach (array_filter([$type, $random->value($type)], is_object(...)) as $original) {
                foreach ([unserialize(serialize($original)), clone $original] as $copy) {
                    self::assertTrue($copy == $original, "{$type}");
                    self::assertSame(print_r($original, true), print_r($copy, true));
                }
            }
        }
    }

    public function testSerializingKeepsWhatDumpsLeaveOut(): void
    {
        $type = Type::userType('1', Type::text())->withName('n')->withKeyspace('k');
        $copy = unserialize(serialize($type->create('1', 'x')));
        self::assertSame(['k.n', 'text', 'x'], [
            (string) $copy->type(),
            (string) $copy->type()->types()[1],
            $copy->get('1'),
        ]);
        self::assertSame([2, 1], unserialize(serialize(Type::set(Type::int())->create(2, 1)))->values());
    }

    public function testACloneOfAContainerChangesAlone(): void
    {
        $set = Type::set(Type::int())->create(1);
        (clone $set)->add(2);
        self::assertSame([[1], false], [$set->values(), $set->has(2)]);
    }

    /** @return iterable<string, array{string}> */
    public static function forgeries(): iterable
    {
        $set = serialize(Type::set(Type::int())->create(1));

        yield 'no fields' => ['O:14:"Cassandra\Uuid":0:{}'];
        yield 'an array for a number' => ['O:16:"Cassandra\Bigint":1:{s:5:"value";a:0:{}}'];
        yield 'a word for a scale' => ['O:17:"Cassandra\Decimal":2:{s:5:"value";s:1:"1";s:5:"scale";s:1:"x";}'];
        yield 'a type that holds itself' => ['O:18:"Cassandra\Type\Set":1:{s:9:"valueType";r:1;}'];
        yield 'an element of another type' => [str_replace('i:0;i:1;', 'i:0;b:1;', $set)];
        yield 'a set that holds itself' => [str_replace('i:0;i:1;', 'i:0;r:1;', $set)];
        yield 'the type of another container' => [str_replace('O:13:"Cassandra\Set"', 'O:13:"Cassandra\Map"', $set)];
    }

    /** @dataProvider forgeries */
    public function testForgedStringsAreRefused(string $forged): void
    {
        Expect::throws(InvalidArgumentException::class, '', static fn() => unserialize($forged));
    }

    public function testAnObjectThatWasNeverConstructedThrows(): void
    {
        $blank = @unserialize('C:13:"Cassandra\Set":0:{}');
        Expect::throws(LogicException::class, 'was not created by', static fn() => $blank->add(1));
        Expect::throws(LogicException::class, 'was not created by', static fn() => iterator_to_array($blank));
        Expect::throws(InvalidArgumentException::class, 'must be', static fn() => Type::set(
            Type::set(Type::int()),
        )->create($blank));
    }

    public function testCyclesThatHoldValuesAndRunningLoopsAreCollected(): void
    {
        $holder = new \stdClass();
        $holder->self = $holder;
        $holder->set = Type::set(Type::bigint())->create(new Bigint(1));
        $holder->loop = (static function (object $holder): \Generator {
            foreach ($holder->set as $element) {
                yield $element;
            }
        })($holder);
        json_encode($holder->set);
        $watched = array_map(\WeakReference::create(...), [$holder->set, $holder->loop->current()]);

        unset($holder);
        gc_collect_cycles();
        self::assertSame([null, null], [$watched[0]->get(), $watched[1]->get()]);
    }

    public function testArgumentsAreCountedAndNamedAsForPhpsOwnMethods(): void
    {
        self::assertSame('map<int, text>', (string) (new Cassandra\Map(valueType: 'text', keyType: 'int'))->type());
        Expect::throws(
            \ArgumentCountError::class,
            'Cassandra\Bigint::__construct() expects exactly 1 argument, 0 given',
            static fn() => new Bigint(),
        );
        Expect::throws(\ArgumentCountError::class, 'expects exactly 1 argument, 2 given', static fn() => (new Set(
            'int',
        ))->add(1, 2));
        Expect::throws(\ArgumentCountError::class, 'unknown named parameters', static fn() => Type::tuple(
            first: Type::int(),
        ));
        Expect::throws(
            \TypeError::class,
            'Argument #1 ($index) must be of type int, string given',
            static fn() => (new Cassandra\Collection('int'))->get('0'),
        );
        self::assertSame('0x35', (string) array_map([Type::blob(), 'create'], [5])[0]);
    }
}
