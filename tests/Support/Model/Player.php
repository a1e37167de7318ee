<?php

declare(strict_types=1);

namespace Cassandra\Tests\Support\Model;

use Cassandra\Uuid;
use DateTimeInterface;

final class Player extends Entity
{
    public readonly Uuid $id;

    public readonly string $greeting;

    public ?Address $home = null;

    public array $tags;

    public float $level;

    public mixed $points = null;

    private function __construct(
        public readonly string $userName,
        public readonly string $country = 'nowhere',
        public readonly ?Suit $suit = null,
        public readonly ?DateTimeInterface $joinedAt = null,
    ) {
        if ($userName === '') {
            throw new \LengthException('A player needs a name');
        }
        $this->greeting = "Hello, {$userName}";
    }
}
